/** A Leaflet map with a WebGL layer that draws a `Scene`. */

import { maplibreGL } from "@maplibre/maplibre-gl-leaflet";
import L from "leaflet";
import { type Map as GlMap, setWorkerUrl, type VectorTileSource } from "maplibre-gl";
import { config } from "../config";
import { t } from "../i18n";
import { boundsFrom } from "./bounds";
import { type Scene, styleOf } from "./style";

const MAX_ZOOM = 21;
export const ZOOMING = { minZoom: 2, maxZoom: MAX_ZOOM, zoomSnap: 0.25 };
const REACH_PIXELS = 5;
const MAX_FITTED_ZOOM = 19;
// From the bottom up. They lie over Leaflet's background tiles, and under its shapes.
const PANES = ["ground", "versus", "imagery", "drawing"];
const FIRST_PANE_Z_INDEX = 300;

setWorkerUrl(import.meta.resolve("./map-worker.js")); // build.js puts it beside this script.

export interface Canvas {
  map: L.Map;
  gl: GlMap;
  show(scene: Scene): void;
  /** Returns a way to take them off again. */
  addTiles(tiles: L.TileLayer): () => void;
  fit(bounds: number[], options?: L.FitBoundsOptions): void;
  credit(text: string): void;
  destroy(): void;
}

export function createCanvas(element: HTMLElement): Canvas {
  const map = L.map(element, { zoomControl: false, ...ZOOMING });
  map.setView([0, 0], 2);
  map.attributionControl.setPrefix(false);
  L.control
    .zoom({ position: "bottomleft", zoomInTitle: t("Zoom in"), zoomOutTitle: t("Zoom out") })
    .addTo(map);
  L.control.scale({ imperial: false, position: "bottomright" }).addTo(map);
  externalBackground()?.addTo(map);

  PANES.forEach((name, index) => {
    map.createPane(name).style.zIndex = String(FIRST_PANE_Z_INDEX + index);
  });

  const loading = new Set<object>();
  function mark(source: object, isLoading: boolean) {
    if (isLoading) loading.add(source);
    else loading.delete(source);
    element.ariaBusy = String(loading.size > 0);
  }

  function addGl(pane: string) {
    const options = { style: styleOf({ context: null }), pane };
    const gl = maplibreGL(options).addTo(map).getMaplibreMap();
    gl.getCanvas().removeAttribute("tabindex"); // Leaflet's container is the map, to the keyboard.
    gl.getCanvas().ariaHidden = "true";
    gl.on("dataloading", () => mark(gl, true));
    gl.on("idle", () => mark(gl, false));
    return { gl, ready: gl.once("style.load") };
  }

  const { gl, ready } = addGl("drawing");
  // Imagery comes between the background and the buildings, which then need a WebGL layer each.
  let ground: ReturnType<typeof addGl> | undefined;

  const resizing = new ResizeObserver(() => map.invalidateSize({ pan: false }));
  resizing.observe(element);
  let credited = "";
  let isAlive = true;

  return {
    map,
    gl,
    async show(scene) {
      if (scene.overImagery && scene.context !== null) ground ??= addGl("ground");
      await Promise.all([ready, ground?.ready]);
      if (!isAlive) return;
      ground?.gl.setStyle(styleOf({ context: scene.overImagery ? scene.context : null }));
      const style = styleOf(scene.overImagery ? { ...scene, context: null } : scene);
      // A source that is changed in place keeps its old tiles on show until the new ones come.
      for (const [name, wanted] of Object.entries(style.sources)) {
        const source = gl.getSource<VectorTileSource>(name);
        if (source && wanted.type === "vector" && wanted.tiles) {
          if (source.serialize().tiles?.[0] !== wanted.tiles[0]) source.setTiles(wanted.tiles);
        }
      }
      gl.setStyle(style);
    },
    addTiles(tiles) {
      tiles.on("loading load remove", ({ type }) => mark(tiles, type === "loading")).addTo(map);
      return () => void tiles.remove();
    },
    fit(bounds, options) {
      map.invalidateSize({ pan: false }); // A panel may have opened a moment ago.
      map.fitBounds(boundsFrom(bounds), {
        padding: [24, 24],
        maxZoom: MAX_FITTED_ZOOM,
        animate: false,
        ...options,
      });
    },
    credit(text) {
      map.attributionControl.removeAttribution(credited);
      credited = asHtml(text);
      map.attributionControl.addAttribution(credited);
    },
    destroy() {
      isAlive = false;
      resizing.disconnect();
      // Removal ends a glide with "moveend", and effects stop listening only after the next paint.
      map.off("moveend").remove();
    },
  };
}

/** What those layers of the style have at a place, or else just beside it. */
export function featureNear({ gl }: Canvas, { lng, lat }: L.LatLng, among: string[]) {
  const layers = among.filter((id) => gl.getLayer(id));
  if (layers.length === 0) return undefined;
  const { x, y } = gl.project([lng, lat]);
  const within = (reach: number) =>
    gl.queryRenderedFeatures(
      [
        [x - reach, y - reach],
        [x + reach, y + reach],
      ],
      { layers },
    )[0];
  return within(0) ?? within(REACH_PIXELS);
}

/** The XYZ or WMS service that an administrator has set, if any. */
function externalBackground(): L.TileLayer | undefined {
  const { url, attribution } = config.background;
  if (!url) return undefined;
  const options = { attribution: asHtml(attribution), maxZoom: MAX_ZOOM };
  if (url.includes("{z}")) return L.tileLayer(url, { ...options, maxNativeZoom: 19 });
  const [service = "", query] = url.split("?");
  const given = [...new URLSearchParams(query)].map(([key, value]) => [key.toLowerCase(), value]);
  return L.tileLayer.wms(service, {
    ...options,
    format: "image/png",
    ...Object.fromEntries(given),
  });
}

/** Leaflet takes an attribution as HTML. */
function asHtml(text: string): string {
  return Object.assign(document.createElement("span"), { textContent: text }).innerHTML;
}
