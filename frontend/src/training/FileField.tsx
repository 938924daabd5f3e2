import { Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import { upload } from "../api/upload";
import { FilePicker } from "../data/DropZone";
import { t } from "../i18n";
import { Progress } from "../shell/controls";

/** A file that is chosen in a dialog, and uploaded once the dialog is accepted. */
export function useFile() {
  const [file, choose] = useState<File>();
  const [sent, setSent] = useState<number>();
  async function send(): Promise<string> {
    if (!file) throw new Error(t("Choose the file first."));
    const onProgress = (bytes: number) => setSent(bytes / file.size);
    return upload(file, { onProgress }).finally(() => setSent(undefined));
  }
  return { file, choose, sent, send };
}

export type Pending = ReturnType<typeof useFile>;

interface Props {
  label: string;
  suffixes: string[];
  pending: Pending;
}

export function FileField({ label, suffixes, pending: { file, choose, sent } }: Props) {
  if (sent !== undefined)
    return <Progress label={t("Uploading {name}", { name: file?.name })} done={sent} />;
  return (
    <div class="tick">
      <FilePicker class="button" single={suffixes} onPick={([chosen]) => choose(chosen?.file)}>
        <Upload size={16} aria-hidden />
        {label}
      </FilePicker>
      {file?.name}
    </div>
  );
}
