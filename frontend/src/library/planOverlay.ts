import L from "leaflet";
import { ACCENT } from "../map/style";
import type { Plan } from "../viewer/plan";

/** A pin, and round it a model's plan as it would lie on the map. */
export function planOverlay(place: L.LatLng, heading: number, metresPerUnit: number, plan?: Plan) {
  const look = { radius: 6, weight: 2, color: "#ffffff", fillColor: ACCENT, fillOpacity: 1 };
  const overlay = L.layerGroup([L.circleMarker(place, { ...look, interactive: false })]);
  if (!plan) return overlay;

  const turned = Object.assign(document.createElement("canvas"), {
    width: plan.picture.width,
    height: plan.picture.height,
  });
  const context = turned.getContext("2d") as CanvasRenderingContext2D;
  const half = turned.width / 2;
  context.translate(half, half);
  context.rotate((heading * Math.PI) / 180);
  context.drawImage(plan.picture, -half, -half);
  const square = place.toBounds(2 * plan.radius * metresPerUnit);
  return overlay.addLayer(L.imageOverlay(turned.toDataURL(), square, { opacity: 0.6 }));
}
