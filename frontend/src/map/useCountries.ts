import L from "leaflet";
import { useEffect } from "preact/hooks";
import { config } from "../config";
import type { Canvas } from "./canvas";

const LAST_ZOOM = 7;
const SIDE = 1000;
const MERCATOR = L.latLngBounds([-85.0511, -180], [85.0511, 180]);

/** Models may stand anywhere on Earth. From far out, countries give them a background. */
export function useCountries(canvas: Canvas | undefined): void {
  useEffect(() => {
    if (!canvas || config.background.url) return;
    const { map } = canvas;
    let countries: Promise<L.Layer> | undefined;
    let isAlive = true;
    const isFarOut = () => map.getZoom() <= LAST_ZOOM;

    async function follow() {
      if (isFarOut()) countries ??= overlay();
      const layer = await countries;
      if (layer && isAlive) map[isFarOut() ? "addLayer" : "removeLayer"](layer);
    }
    map.on("zoomend", follow);
    void follow();
    return () => {
      isAlive = false;
    };
  }, [canvas]);
}

async function overlay(): Promise<L.Layer> {
  const { worldPath } = await import("../data/world");
  const svg = L.SVG.create("svg");
  svg.setAttribute("viewBox", `0 0 ${SIDE} ${SIDE}`);
  svg.appendChild(L.SVG.create("path")).setAttribute("d", worldPath(SIDE));
  return L.svgOverlay(svg, MERCATOR, { pane: "tilePane", className: "countries" });
}
