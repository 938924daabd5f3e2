import type { Building, Layer } from "../api/client";

export function FindLookalikes(_: { building: Building; layer: Layer }) {
  return null;
}
