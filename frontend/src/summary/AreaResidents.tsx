import type { Layer } from "../api/client";

export function AreaResidents(_: { layer: Layer }) {
  return null;
}
