/** Natural Earth's countries, which place things with no map service. Loaded on demand. */

import { geoContains, geoMercator, geoOrthographic, geoPath } from "d3-geo";
import type { FeatureCollection } from "geojson";
import { feature } from "topojson-client";
import atlas from "world-atlas/countries-50m.json";

const GLOBE_RADIUS = 380; // The inset is 100 wide, so it spans some 1,700 km.

const topology = atlas as unknown as Parameters<typeof feature>[0];
const countries = feature(topology, "countries") as unknown as FeatureCollection;

export function regionAround([longitude, latitude]: [number, number]) {
  const projection = geoOrthographic()
    .rotate([-longitude, -latitude])
    .scale(GLOBE_RADIUS)
    .translate([0, 0])
    .clipExtent([
      [-52, -52],
      [52, 52],
    ]);
  const country = countries.features.find((each) => geoContains(each, [longitude, latitude]));
  return {
    path: geoPath(projection)(countries) ?? "",
    country: country?.properties?.name as string | undefined,
  };
}

/** Every country, in a square of Web Mercator that is `side` wide. */
export function worldPath(side: number): string {
  const projection = geoMercator()
    .scale(side / (2 * Math.PI))
    .translate([side / 2, side / 2]);
  return geoPath(projection)(countries) ?? "";
}
