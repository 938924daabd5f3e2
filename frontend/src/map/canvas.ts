/** A Leaflet map with a WebGL layer that draws a `Scene`. */

import { maplibreGL } from "@maplibre/maplibre-gl-leaflet";
import L from "leaflet";
import type { Map as GlMap, VectorTileSource } from "maplibre-gl";
import { config } from "../config";
import { type Scene, styleOf } from "./style";

const MAX_ZOOM = 21;
const MAX_FITTED_ZOOM = 19;

export interface Canvas {
  map: L.Map;
  gl: GlMap;
  show(scene: Scene): void;
  fit(bounds: number[], options?: L.FitBoundsOptions): void;
  credit(text: string): void;
  destroy(): void;
}

export function createCanvas(element: HTMLElement): Canvas {
  const map = L.map(element, { zoomControl: false, minZoom: 2, maxZoom: MAX_ZOOM, zoomSnap: 0.25 });
  map.setView([0, 0], 2);
  map.attributionControl.setPrefix(false);
  L.control.zoom({ position: "bottomleft" }).addTo(map);
  L.control.scale({ imperial: false, position: "bottomright" }).addTo(map);
  externalBackground()?.addTo(map);

  map.createPane("drawing").style.zIndex = "300"; // Over the background, under Leaflet's shapes.
  const options = { style: styleOf({ context: null }), pane: "drawing" };
  const gl = maplibreGL(options).addTo(map).getMaplibreMap();
  const ready = gl.once("style.load");
  gl.getCanvas().removeAttribute("tabindex"); // Leaflet's container is the map, to the keyboard.
  gl.getCanvas().ariaHidden = "true";
  gl.on("dataloading", () => element.setAttribute("aria-busy", "true"));
  gl.on("idle", () => element.setAttribute("aria-busy", "false"));

  const resizing = new ResizeObserver(() => map.invalidateSize({ pan: false }));
  resizing.observe(element);
  let credited = "";
  let isAlive = true;

  return {
    map,
    gl,
    async show(scene) {
      await ready;
      if (!isAlive) return;
      const style = styleOf(scene);
      // A source that is changed in place keeps its old tiles on show until the new ones come.
      const source = gl.getSource<VectorTileSource>("buildings");
      const wanted = style.sources.buildings;
      if (source && wanted?.type === "vector" && wanted.tiles) {
        if (source.serialize().tiles?.[0] !== wanted.tiles[0]) source.setTiles(wanted.tiles);
      }
      gl.setStyle(style);
    },
    fit([west = 0, south = 0, east = 0, north = 0], options) {
      const bounds = L.latLngBounds([south, west], [north, east]);
      map.invalidateSize({ pan: false }); // A panel may have opened a moment ago.
      map.fitBounds(bounds, {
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
      map.remove();
    },
  };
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
