import type { Layer } from "../api/client";

export function CorrectSelection(_: { layer: Layer }) {
  return null;
}
