import type { Building, Layer } from "../api/client";

export function Residents(_: { building: Building; layer: Layer }) {
  return null;
}
