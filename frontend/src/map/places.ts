/** The models of the 3D library that have a location: a marker each, and close up their outlines. */

import type {
  ExpressionSpecification,
  LayerSpecification,
  LineLayerSpecification,
  SourceSpecification,
} from "maplibre-gl";

const MAX_TILE_ZOOM = 16;
const INK = "#10211f";
const PAPER = "#ffffff";

export interface Places {
  tiles: string;
  /** The one that is selected. */
  model: number;
}

export const placeSource = ({ tiles }: Places): SourceSpecification => ({
  type: "vector",
  tiles: [location.origin + tiles],
  maxzoom: MAX_TILE_ZOOM,
});

const OUTLINES = { source: "places", "source-layer": "outlines" };

/** It lies under the buildings, so it shows only where a model differs from the footprints. */
export const PLANS: LayerSpecification = {
  ...OUTLINES,
  id: "plans",
  type: "fill",
  paint: { "fill-color": INK, "fill-opacity": 0.2 },
};

/**
 * A ring, where buildings have fills and dots: it needs no colour to be told from them.
 * The selected model's outline is drawn with the lines of `selected`.
 */
export function placeLayers(
  { model }: Places,
  selected: LineLayerSpecification[],
): LayerSpecification[] {
  const isSelected: ExpressionSpecification = ["==", ["get", "model"], model];
  return [
    ...selected.map((line) => ({
      ...line,
      ...OUTLINES,
      id: `plan-${line.id}`,
      filter: isSelected,
    })),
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
