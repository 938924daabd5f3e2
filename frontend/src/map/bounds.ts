/** Boxes as the API gives them: west, south, east and north, in degrees. */

import type { Geometry } from "geojson";
import L from "leaflet";

export function boundsFrom([west = 0, south = 0, east = 0, north = 0]: number[]): L.LatLngBounds {
  return L.latLngBounds([south, west], [north, east]);
}

export const overlap = (a: number[], b: number[]) => boundsFrom(a).intersects(boundsFrom(b));

export function boxAround(outline: Geometry): number[] {
  return L.geoJSON(outline).getBounds().toBBoxString().split(",").map(Number);
}
