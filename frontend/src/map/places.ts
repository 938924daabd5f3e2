/** The models of the 3D library that have a location: a marker each, and close up their outlines. */

import type { ExpressionSpecification, LayerSpecification, SourceSpecification } from "maplibre-gl";

const MAX_TILE_ZOOM = 16;
const INK = "#10211f";
const PAPER = "#ffffff";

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
  const isSelected: ExpressionSpecification = ["==", ["get", "model"], selected];
  const outlines = {
    source: "places",
    "source-layer": "outlines",
    type: "line",
    layout: { "line-join": "round" },
  } as const;
  return [
    {
      ...outlines,
      id: "plan-halo",
      filter: isSelected,
      paint: { "line-color": PAPER, "line-width": 7 },
    },
    {
      ...outlines,
      id: "plans",
      minzoom: 15,
      paint: { "line-color": INK, "line-width": ["case", isSelected, 3, 1] },
    },
    {
      id: "places",
      type: "circle",
      source: "places",
      "source-layer": "places",
      paint: {
        "circle-color": ["case", isSelected, INK, PAPER],
        "circle-radius": ["interpolate", ["linear"], ["zoom"], 14, 2.5, 18, 6],
        "circle-stroke-color": ["case", isSelected, PAPER, INK],
        "circle-stroke-width": 1.5,
      },
    },
  ];
}
