import { useLayoutEffect, useState } from "preact/hooks";
import { config } from "../config";
import { t } from "../i18n";
import { UploadDialog } from "../imagery/UploadDialog";
import { AddDialog } from "../library/AddDialog";
import { page } from "../state/route";
import { DistrictsDialog } from "../summary/DistrictsDialog";
import { dropped } from "./chosen";
import { offer, waiting } from "./files";
import { ImportDialog } from "./ImportDialog";

/** Takes files that are dropped anywhere on the page, and walks through them one at a time. */
export function Importer() {
  const [hovering, setHovering] = useState(false);
  const [turn, setTurn] = useState(0);

  useLayoutEffect(() => {
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes(t("Files"))) return;
      event.preventDefault();
      setHovering(config.user.canEdit);
    });
    addEventListener("dragleave", (event) => event.relatedTarget || setHovering(false));
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      setHovering(false);
      if (config.user.canEdit) offer(dropped(event.dataTransfer));
    });
  }, []);

  const [first, ...rest] = waiting.value;
  const next = () => {
    waiting.value = rest;
    setTurn(turn + 1);
  };
  return (
    <>
      {hovering && <div class="drop-veil">{t("Drop to import")}</div>}
      {first instanceof File ? (
        <VectorDialog key={turn} file={first} onClose={next} />
      ) : first && "purpose" in first ? (
        <AddDialog key={turn} models={first} onClose={next} />
      ) : (
        first && <UploadDialog key={turn} delivery={first} onClose={next} />
      )}
    </>
  );
}

/** The page that it opened on decides, since loading a file may lead to another. */
function VectorDialog(props: { file: File; onClose(): void }) {
  const [asDistricts] = useState(page.peek() === "/summary/");
  return asDistricts ? <DistrictsDialog {...props} /> : <ImportDialog {...props} />;
}
