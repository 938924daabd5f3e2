import type { Entry } from "../api/client";
import { count, measure } from "../format";
import { t } from "../i18n";
import { Facts } from "../shell/controls";

export const sizeOf = ({ size: [width = 0, depth = 0, height = 0], in_metres }: Entry) =>
  in_metres
    ? t("{width} × {depth} m, {height} m high", {
        width: measure(width),
        depth: measure(depth),
        height: measure(height),
      })
    : "";

/** What Eaves made of a model's file or footprint. */
export function ModelFacts({ model }: { model: Entry }) {
  const { file, part } = model;
  return (
    <Facts
      rows={[
        [t("File"), model.original && [file, part].filter(Boolean).join(", ")],
        [t("Size"), sizeOf(model) || t("Not known: the file has no unit")],
        [t("Height"), model.height_basis],
        [t("Triangles"), count(model.triangles)],
        [t("Base plate"), model.plate_removed && t("Removed")],
      ]}
    />
  );
}
