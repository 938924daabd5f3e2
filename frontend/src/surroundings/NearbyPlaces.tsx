import type { Building } from "../api/client";
import type { Canvas } from "../map/canvas";

export function NearbyPlaces(_: { building: Building; canvas?: Canvas }) {
  return null;
}
