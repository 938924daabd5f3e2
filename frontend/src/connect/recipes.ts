/** What to paste where, in each program. */

import type { Layer } from "../api/client";
import { config } from "../config";
import type { Imagery } from "../state/collections";

export const PROGRAMS = ["QGIS", "ArcGIS Pro", "Other"] as const;
export type Program = (typeof PROGRAMS)[number];

interface Recipe {
  title: string;
  steps: string;
  /** By the name of the field that takes each. */
  values: Record<string, string>;
}

export type Recipes = Record<Program, Recipe[]>;

const service = `${location.origin}/ogc/`;
const address = (path: string, key: string) => `${service}${path}?token=${key}`;

export function layerRecipes({ id, name }: Layer, key: string): Recipes {
  const collection = `collections/buildings_${id}`;
  const tiles = address(`${collection}/tiles/{z}/{x}/{y}.mvt`, key);
  const style = address(`${collection}/style.json`, key);
  const title = "Buildings, with all their columns";
  return {
    QGIS: [
      {
        title,
        steps: `Layer › Add Layer › Add WFS / OGC API - Features Layer › New. Paste the URL, press OK and Connect, and add “${name}”.`,
        values: { URL: address("", key) },
      },
      {
        title: "A quick backdrop, coloured by use",
        steps: `Layer › Add Layer › Add Vector Tile Layer › New › New Generic Connection. Set Max. Zoom Level to ${config.maxTileZoom}.`,
        values: { "Tile URL": tiles, "Style URL": style },
      },
    ],
    "ArcGIS Pro": [
      {
        title,
        steps: `Insert › Connections › Server › New OGC API Server. Add a custom request parameter named token. Then drag “${name}” from the Catalog pane to the map.`,
        values: { "Server URL": service, "Value of token": key },
      },
    ],
    Other: [
      {
        title,
        steps: "For GDAL and any other client of OGC API Features.",
        values: { Collection: address(collection, key) },
      },
      {
        title: "Vector tiles",
        steps: "For MapLibre, OpenLayers and other web maps.",
        values: { TileJSON: address(`${collection}/tiles.json`, key), Style: style },
      },
    ],
  };
}

export function imageryRecipes({ id, max_zoom }: Imagery, key: string): Recipes {
  const tiles = address(`imagery/${id}/tiles/{z}/{x}/{y}`, key);
  const title = "Imagery tiles";
  return {
    QGIS: [
      {
        title,
        // These tiles are half as wide as the map's own, so they go one zoom further.
        steps: `Layer › Add Layer › Add XYZ Layer › New. Set Max. Zoom Level to ${max_zoom + 1}.`,
        values: { URL: tiles },
      },
    ],
    "ArcGIS Pro": [{ title, steps: "Map › Add Data › From Path.", values: { Path: tiles } }],
    Other: [
      {
        title,
        steps: "Web Mercator, 256 pixels a side.",
        values: { XYZ: tiles, TileJSON: address(`imagery/${id}/tiles.json`, key) },
      },
    ],
  };
}
