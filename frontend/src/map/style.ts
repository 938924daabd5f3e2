/** The whole look of the map, as a function of what is to be shown. */

import type { Geometry } from "geojson";
import type {
  ExpressionSpecification,
  LayerSpecification,
  LineLayerSpecification,
  SourceSpecification,
  StyleSpecification,
} from "maplibre-gl";
import type { Layer } from "../api/client";
import { config, FIELDS, type Field, UNCLASSIFIED } from "../config";
import type { Selection } from "../state/route";
import { ABOVE_BUILDINGS, GROUND } from "./background";
import { PLANS, type Places, placeLayers, placeSource } from "./places";

export const ACCENT = "#0b5d56";
const INK = "#10211f";

// A tile's grid doubles on screen from one zoom to the next, and its dots grow with it.
const DOT_RADII = [10, 11, 12, 13, 14, 15].flatMap((zoom) => [zoom, 1.3, zoom + 0.99, 2.4]);

/** Outlines that have no class yet, over imagery. Hardly any roof has this colour. */
const FRESH = "#00c8e0";
const PLAIN = "#d5dadd";

export interface Scene {
  /** The extract whose roads, water and land use are the background. */
  context: number | null;
  buildings?: {
    layer: Layer;
    /** With none, they stay in the background. */
    colour?: Field;
    filter: Selection;
    minConfidence?: number;
    picked?: number[];
  };
  /** Whether imagery lies beneath. Buildings are then outlines, which leave the roofs in view. */
  overImagery?: boolean;
  /** The selected building or, with no `buildings`, the outlines of a preview. */
  highlight?: Geometry;
  places?: Places;
  overlay?: Overlay;
}

/** What a page draws over all the rest. */
export type Overlay = Pick<StyleSpecification, "sources" | "layers">;

export function styleOf(scene: Scene): StyleSpecification {
  const { context, buildings, overImagery, highlight, places, overlay } = scene;
  const drawsGround = context !== null && !config.background.url;
  const nothing: Geometry = { type: "GeometryCollection", geometries: [] };
  return {
    version: 8,
    sources: {
      ...(drawsGround && { background: tiles(context, "background") }),
      ...(buildings && { buildings: tiles(buildings.layer.id, "tiles", query(buildings)) }),
      ...(places && { places: placeSource(places) }),
      ...overlay?.sources,
      highlight: { type: "geojson", data: highlight ?? nothing, tolerance: 0 },
    },
    layers: [
      ...(drawsGround ? GROUND : []),
      ...(places ? [PLANS] : []),
      ...(buildings ? [...buildingLayers(buildings, overImagery), ...SELECTED] : PREVIEWED),
      ...(drawsGround ? ABOVE_BUILDINGS : []),
      ...(places ? placeLayers(places, SELECTED) : []),
      ...(overlay?.layers ?? []),
    ],
  };
}

function tiles(layer: number, kind: string, query = ""): SourceSpecification {
  const url = `${location.origin}/api/layers/${layer}/${kind}/{z}/{x}/{y}.mvt${query}`;
  return { type: "vector", tiles: [url], maxzoom: config.maxTileZoom };
}

function query({ layer, filter }: NonNullable<Scene["buildings"]>): string {
  const classes: string[][] = FIELDS.flatMap((field) =>
    (filter[field] ?? []).map((value) => [field, value]),
  );
  if (filter.status) classes.push(["status", filter.status]);
  // The revision is there to make the map fetch its tiles again when the layer has changed.
  return `?${new URLSearchParams([["revision", String(layer.revision)], ...classes])}`;
}

function buildingLayers(
  { colour: field, minConfidence, picked = [] }: NonNullable<Scene["buildings"]>,
  overImagery = false,
): LayerSpecification[] {
  const colour = field ? byClass(field, overImagery ? FRESH : UNCLASSIFIED.colour) : PLAIN;
  // The tiles hold every detection, so the slider needs nothing from the server.
  const filter: ExpressionSpecification = [
    ">=",
    ["coalesce", ["get", "detection_confidence"], 1],
    minConfidence ?? 0,
  ];
  const outlines = { source: "buildings", "source-layer": "buildings", filter };
  const walls = (id: string, colour: ExpressionSpecification | string, ...widths: number[]) =>
    ({
      ...outlines,
      id,
      type: "line",
      minzoom: overImagery ? 13 : 14,
      paint: { "line-color": colour, "line-width": byZoom(...widths) },
    }) satisfies LayerSpecification;
  return [
    {
      id: "dots",
      type: "circle",
      source: "buildings",
      "source-layer": "dots",
      filter,
      paint: { "circle-color": colour, "circle-radius": byZoom(5, 2.2, ...DOT_RADII) },
    },
    {
      ...outlines,
      id: "buildings",
      type: "fill",
      // From afar an outline would close up, and there is no roof to see.
      paint: {
        "fill-color": colour,
        "fill-opacity": overImagery ? byZoom(13, 0.9, 14.5, 0.08) : 1,
      },
    },
    ...(overImagery
      ? [
          ...(field ? [walls("casing", "#ffffffb3", 14, 0, 16, 2.4, 19, 4)] : []),
          walls("outlines", colour, 13, 0.6, 16, 1.4, 19, field ? 2.4 : 1.4),
        ]
      : [walls("walls", "#ffffff", 14, 0.2, 18, 1.2)]),
    {
      ...walls("flagged", INK),
      filter: ["has", "flagged"],
      paint: { "line-color": INK, "line-width": byZoom(14, 1, 18, 2), "line-dasharray": [2, 1.5] },
    },
    { ...walls("picked", INK, 14, 2, 18, 3), filter: ["in", ["id"], ["literal", picked]] },
  ];
}

function byClass(field: Field, otherwise: string): ExpressionSpecification {
  const pairs = config.legends[field].flatMap(({ value, colour }) => [value, colour]);
  return ["match", ["get", field], ...pairs, otherwise] as unknown as ExpressionSpecification;
}

/** From pairs of a zoom and its value. */
export const byZoom = (...stops: number[]): ExpressionSpecification => [
  "interpolate",
  ["linear"],
  ["zoom"],
  ...stops,
];

function edge(id: string, colour: string, width: number): LineLayerSpecification {
  const paint = { "line-color": colour, "line-width": width };
  return { id, source: "highlight", type: "line", layout: { "line-join": "round" }, paint };
}

const SELECTED = [edge("halo", "#ffffff", 7), edge("edge", INK, 3)];
const PREVIEWED: LayerSpecification[] = [
  {
    id: "tint",
    source: "highlight",
    type: "fill",
    filter: ["==", ["geometry-type"], "Polygon"],
    paint: { "fill-color": "#6fb3ab" },
  },
  {
    id: "spots",
    source: "highlight",
    type: "circle",
    filter: ["==", ["geometry-type"], "Point"],
    paint: { "circle-color": ACCENT, "circle-radius": 2.5 },
  },
  edge("edge", ACCENT, 1),
];
