import type { Entry } from "../api/client";
import { count, measure } from "../format";
import { Facts } from "../shell/controls";

export const sizeOf = ({ size: [width = 0, depth = 0, height = 0], in_metres }: Entry) =>
  in_metres ? `${measure(width)} × ${measure(depth)} m, ${measure(height)} m high` : "";

/** What Eaves made of a model's file or footprint. */
export function ModelFacts({ model }: { model: Entry }) {
  const { file, part } = model;
  return (
    <Facts
      rows={[
        ["File", model.original && [file, part].filter(Boolean).join(", ")],
        ["Size", sizeOf(model) || "Not known: the file has no unit"],
        ["Height", model.height_basis],
        ["Triangles", count(model.triangles)],
        ["Base plate", model.plate_removed && "Removed"],
      ]}
    />
  );
}
