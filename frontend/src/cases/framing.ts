/** Where the map looks for a case, and the imagery that it will need there. */

import L from "leaflet";
import { MARGIN_SHARE, TILE_PIXELS } from "../imagery/tiles";
import { METRES_PER_DEGREE } from "../map/bounds";
import type { Footprint } from "../map/Outline";
import { type Imagery, imageryWithId } from "../state/collections";
import type { CaseDetail, Comparison, Offset } from "./words";

const CLOSEST_ZOOM = 20;
/** On each side of a case, as a share of its size. */
const SURROUNDINGS = 0.35;

export function viewOf(map: L.Map, { footprint, current, proposed, roof }: CaseDetail) {
  const outlines = [footprint, current, proposed ?? roof].filter(Boolean) as Footprint[];
  const bounds = L.geoJSON(outlines).getBounds().pad(SURROUNDINGS);
  return { centre: bounds.getCenter(), zoom: Math.min(map.getBoundsZoom(bounds), CLOSEST_ZOOM) };
}

/** From a place in the imagery to where the register would have it. */
export function linedUp({ lat, lng }: L.LatLng, { east_m, north_m }: Offset): L.LatLng {
  const narrowing = Math.cos((lat * Math.PI) / 180);
  return L.latLng(lat - north_m / METRES_PER_DEGREE, lng - east_m / narrowing / METRES_PER_DEGREE);
}

/** Resolves once the browser has the pictures of a case, or has failed to get them. */
export async function loadImagery(map: L.Map, comparison: Comparison, shown: CaseDetail) {
  const addresses = [comparison.collection, shown.earlier_collection]
    .map(imageryWithId)
    .flatMap((imagery) => (imagery ? tilesInView(map, imagery, shown) : []));
  await Promise.allSettled(addresses.map((src) => Object.assign(new Image(), { src }).decode()));
}

function tilesInView(map: L.Map, imagery: Imagery, shown: CaseDetail): string[] {
  const { centre, zoom } = viewOf(map, shown);
  // Leaflet counts its zooms in tiles of 256 pixels.
  const z = Math.min(Math.round(zoom) - 1, imagery.max_zoom);
  const middle = map.project(centre, z + 1);
  const reach = map.getSize().multiplyBy((0.5 + MARGIN_SHARE) * map.getZoomScale(z + 1, zoom));
  const first = middle.subtract(reach).divideBy(TILE_PIXELS).floor();
  const last = middle.add(reach).divideBy(TILE_PIXELS).floor();
  const addresses = [];
  for (let x = first.x; x <= last.x; x++) {
    for (let y = first.y; y <= last.y; y++) {
      addresses.push(L.Util.template(imagery.tiles, { z, x, y }));
    }
  }
  return addresses;
}
