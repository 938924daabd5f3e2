import { useState } from "preact/hooks";
import type { Job, Preview } from "../api/client";
import { t } from "../i18n";
import { Button, Choice, Text } from "../shell/controls";
import type { ReadOptions } from "./usePreview";

const ENCODINGS = {
  "utf-8": t("Unicode (UTF-8)"),
  cp1252: t("Western European (cp1252)"),
  cp1250: t("Central European (cp1250)"),
  cp1257: t("Baltic (cp1257)"),
  cp1251: t("Cyrillic (cp1251)"),
  cp1253: t("Greek (cp1253)"),
  cp1254: t("Turkish (cp1254)"),
  cp1255: t("Hebrew (cp1255)"),
  cp1256: t("Arabic (cp1256)"),
  cp932: t("Japanese (cp932)"),
  cp936: t("Simplified Chinese (cp936)"),
  cp949: t("Korean (cp949)"),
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
          label={t("Layer in the file")}
          value={draft.layer ?? preview?.layer ?? ""}
          onChange={set("layer")}
          options={[
            { value: "", label: t("Choose…") },
            ...layers.map((value) => ({ value, label: value })),
          ]}
        />
      )}
      {(!asked || asked === "crs") && (
        <Text
          label={t("Coordinate system")}
          hint={t("An EPSG code, as QGIS shows it, or WKT.")}
          placeholder="EPSG:27700"
          value={draft.crs ?? ""}
          onChange={set("crs")}
        />
      )}
      {(preview?.encoding || options.encoding || asked === "encoding") && (
        <Choice
          label={t("Text encoding")}
          value={draft.encoding ?? ""}
          onChange={set("encoding")}
          options={[
            { value: "", label: t("As the file says") },
            ...Object.entries(ENCODINGS).map(([value, label]) => ({ value, label })),
          ]}
        />
      )}
      <Button onClick={() => onApply(draft)}>{t("Read again")}</Button>
    </fieldset>
  );
}
