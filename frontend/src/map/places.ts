/** The models of the 3D library that have a location: a marker each, and close up their outlines. */

import type { LayerSpecification, SourceSpecification } from "maplibre-gl";

const MAX_TILE_ZOOM = 16;
const INK = "#10211f";

export interface Places {
  tiles: string;
  selected: number;
}

export const placeSource = ({ tiles }: Places): SourceSpecification => ({
  type: "vector",
  tiles: [location.origin + tiles],
  maxzoom: MAX_TILE_ZOOM,
});

/** A ring, where buildings have fills and dots: it needs no colour to be told from them. */
export function placeLayers({ selected }: Places): LayerSpecification[] {
  const ifSelected = <T extends string | number>(then: T, otherwise: T) =>
    ["case", ["==", ["get", "model"], selected], then, otherwise] as never;
  return [
    {
      id: "plans",
      type: "line",
      source: "places",
      "source-layer": "outlines",
      minzoom: 15,
      layout: { "line-join": "round" },
      paint: { "line-color": INK, "line-width": ifSelected(3, 1) },
    },
    {
      id: "places",
      type: "circle",
      source: "places",
      "source-layer": "places",
      paint: {
        "circle-color": ifSelected(INK, "#ffffff"),
        "circle-radius": 3.5,
        "circle-stroke-color": ifSelected("#ffffff", INK),
        "circle-stroke-width": 2,
      },
    },
  ];
}
