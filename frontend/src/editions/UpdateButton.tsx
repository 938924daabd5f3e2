import { FileUp } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Layer } from "../api/client";
import type { Chosen } from "../data/chosen";
import { FilePicker } from "../data/DropZone";
import { footprintFiles } from "../data/files";
import { t } from "../i18n";
import { attempt } from "../state/notices";
import { EditionDialog } from "./EditionDialog";

export function UpdateButton({ layer }: { layer: Layer }) {
  const [file, setFile] = useState<File>();
  async function take(chosen: Chosen[]) {
    const files = await footprintFiles(chosen);
    if (files.length > 1) throw new Error(t("Choose one file, or the parts of one Shapefile."));
    setFile(files[0]);
  }
  return (
    <>
      <FilePicker class="button for-editors" onPick={(chosen) => attempt(() => take(chosen))}>
        <FileUp size={16} aria-hidden />
        {t("Newer edition")}
      </FilePicker>
      {file && <EditionDialog layer={layer} file={file} onClose={() => setFile(undefined)} />}
    </>
  );
}
