/** The cases of a comparison, and the arrows of its offset, as layers of the map. */

import type { FeatureCollection } from "geojson";
import type { ExpressionSpecification, LayerSpecification } from "maplibre-gl";
import type { Schemas } from "../api/client";
import { FONT } from "../map/background";
import { byZoom, type Overlay } from "../map/style";
import type { Filter } from "./state";
import { ALL_KINDS, bearingOf, type Comparison, KINDS, lengthOf } from "./words";

export const MARKS = "case-marks";
const MAX_TILE_ZOOM = 16;

const byKind = (field: "colour" | "sign") =>
  [
    "match",
    ["get", "change"],
    ...ALL_KINDS.flatMap((kind) => [kind, KINDS[kind][field]]),
    KINDS.ambiguous[field],
  ] as unknown as ExpressionSpecification;

const POINTS = { source: "cases", "source-layer": "cases" };
const CASES: LayerSpecification[] = [
  {
    id: "case-outlines",
    type: "line",
    source: "cases",
    "source-layer": "outlines",
    paint: { "line-color": byKind("colour"), "line-width": byZoom(14, 1, 17, 3) },
  },
  {
    ...POINTS,
    id: MARKS,
    type: "circle",
    paint: {
      "circle-color": byKind("colour"),
      "circle-radius": byZoom(10, 3, 13, 8, 16, 10),
      "circle-stroke-color": "#ffffff",
      "circle-stroke-width": byZoom(10, 0.5, 13, 1.5),
    },
  },
  {
    ...POINTS,
    id: "case-signs",
    type: "symbol",
    minzoom: 13,
    layout: {
      "text-field": byKind("sign"),
      "text-font": FONT,
      "text-size": 15,
      "text-allow-overlap": true,
      "text-ignore-placement": true,
    },
    paint: { "text-color": "#ffffff", "text-halo-color": "#ffffff", "text-halo-width": 0.3 },
  },
];

const ARROWS: LayerSpecification = {
  id: "offset-arrows",
  type: "symbol",
  source: "offsets",
  layout: {
    "text-field": "↑",
    "text-font": FONT,
    "text-rotate": ["get", "bearing"],
    "text-size": ["interpolate", ["linear"], ["get", "metres"], 0, 12, 4, 30],
    "text-padding": 16,
  },
  paint: { "text-color": "#ffffff", "text-halo-color": "#10211f", "text-halo-width": 1.4 },
};

export function overlayOf(
  { id, revision }: Comparison,
  filter: Filter,
  offsets: Schemas["OffsetArrow"][] = [],
): Overlay {
  const pairs = Object.entries({ ...filter, revision }).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)]),
  );
  const path = `/api/comparisons/${id}/tiles/{z}/{x}/{y}.mvt?${new URLSearchParams(pairs)}`;
  const data: FeatureCollection = {
    type: "FeatureCollection",
    features: offsets.map((offset) => ({
      type: "Feature",
      geometry: { type: "Point", coordinates: [offset.lng, offset.lat] },
      properties: { bearing: bearingOf(offset), metres: lengthOf(offset) },
    })),
  };
  return {
    sources: {
      cases: { type: "vector", tiles: [location.origin + path], maxzoom: MAX_TILE_ZOOM },
      offsets: { type: "geojson", data },
    },
    layers: [ARROWS, ...CASES],
  };
}
