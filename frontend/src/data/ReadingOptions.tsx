import { useState } from "preact/hooks";
import type { Job, Preview } from "../api/client";
import { Button, Choice, Text } from "../shell/controls";
import type { ReadOptions } from "./usePreview";

const ENCODINGS = {
  "utf-8": "Unicode (UTF-8)",
  cp1252: "Western European (cp1252)",
  cp1250: "Central European (cp1250)",
  cp1257: "Baltic (cp1257)",
  cp1251: "Cyrillic (cp1251)",
  cp1253: "Greek (cp1253)",
  cp1254: "Turkish (cp1254)",
  cp1255: "Hebrew (cp1255)",
  cp1256: "Arabic (cp1256)",
  cp932: "Japanese (cp932)",
  cp936: "Simplified Chinese (cp936)",
  cp949: "Korean (cp949)",
};

interface Props {
  options: ReadOptions;
  preview?: Preview;
  question?: Job["question"];
  onApply(options: ReadOptions): void;
}

/** What a file may fail to say, or say wrongly: its layer, its CRS and its encoding. */
export function ReadingOptions({ options, preview, question, onApply }: Props) {
  const [draft, setDraft] = useState(options);
  const set = (name: keyof ReadOptions) => (value: string) => setDraft({ ...draft, [name]: value });
  const asked = question?.option;
  const layers = asked === "layer" ? (question?.choices ?? []) : (preview?.layers ?? []);

  function applyOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    onApply(draft);
  }

  return (
    <fieldset class="stack" onKeyDown={applyOnEnter}>
      {layers.length > 1 && (
        <Choice
          label="Layer in the file"
          value={draft.layer ?? preview?.layer ?? ""}
          onChange={set("layer")}
          options={[
            { value: "", label: "Choose…" },
            ...layers.map((value) => ({ value, label: value })),
          ]}
        />
      )}
      {(!asked || asked === "crs") && (
        <Text
          label="Coordinate system"
          hint="An EPSG code, as QGIS shows it, or WKT."
          placeholder="EPSG:27700"
          value={draft.crs ?? ""}
          onChange={set("crs")}
        />
      )}
      {(preview?.encoding || options.encoding || asked === "encoding") && (
        <Choice
          label="Text encoding"
          value={draft.encoding ?? ""}
          onChange={set("encoding")}
          options={[
            { value: "", label: "As the file says" },
            ...Object.entries(ENCODINGS).map(([value, label]) => ({ value, label })),
          ]}
        />
      )}
      <Button onClick={() => onApply(draft)}>Read again</Button>
    </fieldset>
  );
}
