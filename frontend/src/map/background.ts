/** The background, drawn from an imported extract. `buildings/background.py` assigns the roles. */

import type { ExpressionSpecification, LayerSpecification } from "maplibre-gl";

const FROM_TILES = { source: "background", "source-layer": "background" };
/** With no glyph server in the style, MapLibre draws text with the page's own font. */
export const FONT = ["Inter Variable", "sans-serif"];
const WATER = "#c5dbe6";

const role = (...names: string[]): ExpressionSpecification => [
  "in",
  ["get", "role"],
  ["literal", names],
];

const fill = (name: string, colour: string): LayerSpecification => ({
  ...FROM_TILES,
  id: name,
  type: "fill",
  filter: role(name),
  paint: { "fill-color": colour },
});

/** A line that is `far` pixels wide over a whole city, and `near` pixels over one street. */
const line = (name: string, colour: string, far: number, near: number): LayerSpecification => ({
  ...FROM_TILES,
  id: name,
  type: "line",
  filter: role(name),
  layout: { "line-cap": "round", "line-join": "round" },
  paint: {
    "line-color": colour,
    "line-width": ["interpolate", ["exponential", 1.6], ["zoom"], 11, far, 18, near],
  },
});

export const GROUND: LayerSpecification[] = [
  fill("homes", "#e9e5dc"),
  fill("works", "#e2e2e4"),
  fill("green", "#d7e3cc"),
  fill("water", WATER),
  line("stream", WATER, 0.8, 5),
  line("coast", "#9fc2d4", 1, 3),
  line("path", "#fdfdfc", 0.2, 3),
  line("rail", "#c9cbce", 0.6, 2),
  line("street", "#ffffff", 0.5, 16),
  line("road", "#ffffff", 1.4, 22),
  line("highway", "#ffffff", 2.2, 28),
];

const STREET_NAMES: LayerSpecification = {
  ...FROM_TILES,
  id: "street-names",
  type: "symbol",
  minzoom: 15,
  filter: role("street", "road", "highway"),
  layout: {
    "symbol-placement": "line",
    "text-field": ["get", "name"],
    "text-font": FONT,
    "text-size": 11,
  },
  paint: { "text-color": "#59636b", "text-halo-color": "#ffffff", "text-halo-width": 1.2 },
};

const PLACES: LayerSpecification = {
  ...FROM_TILES,
  id: "own-places",
  type: "circle",
  minzoom: 15,
  filter: role("place"),
  paint: {
    "circle-radius": ["interpolate", ["linear"], ["zoom"], 15, 2, 19, 4],
    "circle-color": "#39434b",
    "circle-stroke-color": "#ffffff",
    "circle-stroke-width": 1,
  },
};

export const ABOVE_BUILDINGS = [STREET_NAMES, PLACES];
