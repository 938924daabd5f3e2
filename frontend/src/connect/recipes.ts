/** What to paste where, in each program. */

import type { Layer } from "../api/client";
import { config } from "../config";
import { t } from "../i18n";
import type { Imagery } from "../state/collections";

export const PROGRAMS = { QGIS: "QGIS", "ArcGIS Pro": "ArcGIS Pro", Other: t("Other") };
export type Program = keyof typeof PROGRAMS;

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
  const title = t("Buildings, with all their columns");
  return {
    QGIS: [
      {
        title,
        steps: t(
          "Layer › Add Layer › Add WFS / OGC API - Features Layer › New. Paste the URL, press OK and Connect, and add “{name}”.",
          { name },
        ),
        values: { [t("URL")]: address("", key) },
      },
      {
        title: t("A quick backdrop, coloured by use"),
        steps: t(
          "Layer › Add Layer › Add Vector Tile Layer › New › New Generic Connection. Set Max. Zoom Level to {zoom}.",
          { zoom: config.maxTileZoom },
        ),
        values: { [t("Tile URL")]: tiles, [t("Style URL")]: style },
      },
    ],
    "ArcGIS Pro": [
      {
        title,
        steps: t(
          "Insert › Connections › Server › New OGC API Server. Add a custom request parameter named token. Then drag “{name}” from the Catalog pane to the map.",
          { name },
        ),
        values: { [t("Server URL")]: service, [t("Value of token")]: key },
      },
    ],
    Other: [
      {
        title,
        steps: t("For GDAL and any other client of OGC API Features."),
        values: { [t("Collection")]: address(collection, key) },
      },
      {
        title: t("Vector tiles"),
        steps: t("For MapLibre, OpenLayers and other web maps."),
        values: { TileJSON: address(`${collection}/tiles.json`, key), [t("Style")]: style },
      },
    ],
  };
}

export function imageryRecipes({ id, max_zoom }: Imagery, key: string): Recipes {
  const tiles = address(`imagery/${id}/tiles/{z}/{x}/{y}`, key);
  const title = t("Imagery tiles");
  return {
    QGIS: [
      {
        title,
        // These tiles are half as wide as the map's own, so they go one zoom further.
        steps: t("Layer › Add Layer › Add XYZ Layer › New. Set Max. Zoom Level to {zoom}.", {
          zoom: max_zoom + 1,
        }),
        values: { [t("URL")]: tiles },
      },
    ],
    "ArcGIS Pro": [
      { title, steps: t("Map › Add Data › From Path."), values: { [t("Path")]: tiles } },
    ],
    Other: [
      {
        title,
        steps: t("Web Mercator, 256 pixels a side."),
        values: { XYZ: tiles, TileJSON: address(`imagery/${id}/tiles.json`, key) },
      },
    ],
  };
}
