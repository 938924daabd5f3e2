/** The area that a user draws on the map. It travels as WKT, in the address and to the API. */

import L from "leaflet";
import { ACCENT } from "./style";

const LOOK = { color: ACCENT, weight: 2, dashArray: "6 5", fillOpacity: 0.06, interactive: false };
const SAME_CORNER_PIXELS = 10;

export function areaShape(wkt: string, look?: L.PathOptions): L.Polygon {
  const pairs = [...wkt.matchAll(/(-?[\d.]+) (-?[\d.]+)/g)];
  return L.polygon(
    pairs.map(([, lng, lat]) => L.latLng(Number(lat), Number(lng))),
    { ...LOOK, ...look },
  );
}

function toWkt(corners: L.LatLng[]): string {
  const ring = [...corners, ...corners.slice(0, 1)];
  return `POLYGON((${ring.map(({ lng, lat }) => `${lng.toFixed(6)} ${lat.toFixed(6)}`).join(",")}))`;
}

export function viewedArea(map: L.Map): string {
  const view = map.getBounds();
  return toWkt([
    view.getSouthWest(),
    view.getSouthEast(),
    view.getNorthEast(),
    view.getNorthWest(),
  ]);
}

/** Let the user draw polygons, one after another. `done` gets "" if they give up. Returns a way to stop. */
export function drawArea(map: L.Map, done: (wkt: string) => void): () => void {
  const corners: L.LatLng[] = [];
  const sketch = L.polygon([], LOOK);
  const drawing = L.layerGroup([sketch]).addTo(map);
  const pixel = (place: L.LatLng) => map.latLngToContainerPoint(place);

  function finish() {
    if (corners.length < 3) return;
    drawing.clearLayers().addLayer(sketch.setLatLngs([]));
    done(toWkt(corners.splice(0)));
  }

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
    click: ({ latlng, originalEvent }) => {
      // The second half of a double click that ended one polygon must not begin the next.
      if (corners.length > 0 || originalEvent.detail < 2) add(latlng);
    },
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
