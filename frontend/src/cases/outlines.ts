/** How the outlines of a case look on a Leaflet map. */

import L from "leaflet";
import type { Footprint } from "../map/Outline";

export const PANE = "outlines";
const PANE_Z_INDEX = "450";

/** They differ in dash and width as well as in colour, and hardly any roof has these colours. */
export const LOOKS = {
  register: { color: "#3fd9ff", weight: 2.5, fill: false },
  roof: { color: "#ff8ae2", weight: 2, dashArray: "1 5", fill: false, snapIgnore: true },
  proposed: { color: "#ffe81a", weight: 2.5, dashArray: "9 6", fill: false },
  neighbour: { color: "#ffffff", weight: 1.5, fill: false },
} satisfies Record<string, L.PathOptions>;

export function addPane(map: L.Map): void {
  map.createPane(PANE).style.zIndex = PANE_Z_INDEX;
}

export function shapeOf({ type, coordinates }: Footprint, look: L.PathOptions): L.Polygon {
  const rings = L.GeoJSON.coordsToLatLngs(coordinates, type === "Polygon" ? 1 : 2);
  return L.polygon(rings, { ...look, pane: PANE, interactive: false, smoothFactor: 0 });
}

export function moveShape(shape: L.Polygon, move: (place: L.LatLng) => L.LatLng): L.Polygon {
  for (const place of shape.getLatLngs().flat(2)) Object.assign(place, move(place));
  return shape.setLatLngs(shape.getLatLngs());
}
