/** Boxes as the API gives them: west, south, east and north, in degrees. */

import type { Geometry } from "geojson";
import L from "leaflet";

/** Along a meridian. */
export const METRES_PER_DEGREE = 111_320;

export function boundsFrom([west = 0, south = 0, east = 0, north = 0]: number[]): L.LatLngBounds {
  return L.latLngBounds([south, west], [north, east]);
}

export const overlap = (a: number[], b: number[]) => boundsFrom(a).intersects(boundsFrom(b));

export const boxOf = (shapes: L.FeatureGroup) =>
  shapes.getBounds().toBBoxString().split(",").map(Number);

export const boxAround = (outline: Geometry) => boxOf(L.geoJSON(outline));
