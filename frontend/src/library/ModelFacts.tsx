import type { Entry } from "../api/client";
import { count, metres, place } from "../format";
import { Facts } from "../shell/controls";

export const sizeOf = ({ size, in_metres }: Entry) =>
  in_metres ? `${size.slice(0, 2).map(metres).join(" × ")}, ${metres(size[2] ?? 0)} high` : "";

/** What Eaves made of a model's file or footprint. */
export function ModelFacts({ model }: { model: Entry }) {
  const { file, part, location } = model;
  return (
    <Facts
      rows={[
        ["File", model.original && [file, part].filter(Boolean).join(", ")],
        ["Size", sizeOf(model) || "Not known: the file has no unit"],
        ["Height", model.height_basis],
        ["Triangles", count(model.triangles)],
        ["Base plate", model.plate_removed && "Removed"],
        ["Location", location && place(location.longitude, location.latitude)],
      ]}
    />
  );
}
