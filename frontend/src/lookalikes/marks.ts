/** The query and its matches on the map. A number needs no colour to stand out from the legend's. */

import type { Geometry } from "geojson";
import L from "leaflet";
import type { Schemas } from "../api/client";
import { areaShape } from "../map/area";
import { ACCENT } from "../map/style";
import type { Found } from "./useLookalikes";

const LOOK = { color: ACCENT, weight: 2.5, fill: false, interactive: false };
const [PIN_PIXELS, TIP_PIXELS] = [24, 5];

export function marksOf(found: Found, drawn: string, onPick: (id: number) => void): L.FeatureGroup {
  const shapeOf = ({ geometry }: Schemas["OutlinedBuilding"]) =>
    L.geoJSON(geometry as Geometry, LOOK);
  const query = found.building ? shapeOf(found.building) : areaShape(drawn);
  const marks = L.featureGroup([query, pin(query, "★", "sought", 0)]);
  found.matches.forEach(({ building }, index) => {
    const shape = shapeOf(building);
    const number = pin(shape, String(index + 1), "", index + 1);
    marks.addLayer(shape).addLayer(number.on("click", () => onPick(building.id)));
  });
  return marks;
}

/** The list serves the keyboard. Where pins crowd, the better match lies on top. */
function pin(shape: L.GeoJSON | L.Polygon, html: string, kind: string, rank: number): L.Marker {
  const icon = L.divIcon({
    html,
    className: `lookalike-pin ${kind}`,
    iconSize: [PIN_PIXELS, PIN_PIXELS],
    iconAnchor: [PIN_PIXELS / 2, PIN_PIXELS + TIP_PIXELS],
  });
  const options = {
    icon,
    keyboard: false,
    interactive: rank > 0,
    zIndexOffset: -PIN_PIXELS * rank,
  };
  return L.marker(shape.getBounds().getCenter(), options);
}
