import type { Layer } from "../api/client";
import type { Canvas } from "../map/canvas";

export function AreaResidents(_: { layer: Layer; canvas?: Canvas }) {
  return null;
}
