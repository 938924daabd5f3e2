/** The area that a user draws on the map. It travels as WKT, in the address and to the API. */

import L from "leaflet";
import { ACCENT } from "./style";

const LOOK = { color: ACCENT, weight: 2, dashArray: "6 5", fillOpacity: 0.06, interactive: false };
const SAME_CORNER_PIXELS = 10;

export function areaShape(wkt: string): L.Polygon {
  const pairs = [...wkt.matchAll(/(-?[\d.]+) (-?[\d.]+)/g)];
  return L.polygon(
    pairs.map(([, lng, lat]) => L.latLng(Number(lat), Number(lng))),
    LOOK,
  );
}

function toWkt(corners: L.LatLng[]): string {
  const ring = [...corners, ...corners.slice(0, 1)];
  return `POLYGON((${ring.map(({ lng, lat }) => `${lng.toFixed(6)} ${lat.toFixed(6)}`).join(",")}))`;
}

/** Let the user draw a polygon. `done` gets "" if they give up. Returns a way to stop. */
export function drawArea(map: L.Map, done: (wkt: string) => void): () => void {
  const corners: L.LatLng[] = [];
  const sketch = L.polygon([], LOOK);
  const drawing = L.layerGroup([sketch]).addTo(map);
  const pixel = (place: L.LatLng) => map.latLngToContainerPoint(place);
  const finish = () => corners.length >= 3 && done(toWkt(corners));

  function add(place: L.LatLng) {
    if (corners.some((corner) => pixel(corner).distanceTo(pixel(place)) < SAME_CORNER_PIXELS)) {
      finish();
      return;
    }
    corners.push(place);
    sketch.setLatLngs(corners);
    drawing.addLayer(L.circleMarker(place, { ...LOOK, radius: 4, dashArray: "", fillOpacity: 1 }));
  }

  const handlers: L.LeafletEventHandlerFnMap = {
    click: (event) => add(event.latlng),
    mousemove: (event) => sketch.setLatLngs([...corners, event.latlng]),
    keydown: ({ originalEvent: { key } }) => {
      if (key === " ") add(map.getCenter());
      if (key === "Enter") finish();
      if (key === "Escape") done("");
    },
  };
  map.on(handlers).doubleClickZoom.disable();
  map.getContainer().focus();
  return () => {
    map.off(handlers).removeLayer(drawing);
    // Not at once: the double click that ends the drawing would zoom the map.
    setTimeout(() => map.doubleClickZoom.enable());
  };
}
