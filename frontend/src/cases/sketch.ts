/** Editing and drawing one outline, which snaps to its neighbours. Loaded only when it is needed. */

import "@geoman-io/leaflet-geoman-free";
import L from "leaflet";
import { t } from "../i18n";
import type { Footprint } from "../map/Outline";
import { LOOKS, moveShape, PANE, shapeOf } from "./outlines";

const SNAP_PIXELS = 12;
const STEP_PIXELS = 2;
const DRAWING_STEP_PIXELS = 8;
const STEPS_WITH_SHIFT = 5;
const ARROWS: Record<string, L.PointTuple> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const RULES = {
  snapDistance: SNAP_PIXELS,
  allowSelfIntersection: false,
  removeLayerBelowMinVertexCount: false,
};

export interface Sketch {
  /** Put an outline up for editing or, with none, start drawing one. */
  show(outline?: Footprint): void;
  stop(): void;
}

/** The library's handles are buttons with no name. */
function nameHandle({ layer }: L.LayerEvent) {
  if (layer instanceof L.Marker)
    layer.getElement()?.setAttribute("aria-label", t("Point of the outline"));
}

export function startSketch(
  map: L.Map,
  neighbours: Footprint[],
  onChange: (outline: Footprint) => void,
): Sketch {
  L.PM.reInitLayer(map as unknown as L.Layer); // The map is older than the library.
  map.pm.setGlobalOptions({ panes: { layerPane: PANE, vertexPane: "markerPane" } });
  const guides = L.layerGroup(neighbours.map((each) => shapeOf(each, LOOKS.neighbour))).addTo(map);
  let shape: L.Polygon | undefined;
  const report = () => shape && onChange(shape.toGeoJSON(false).geometry);

  function show(outline?: Footprint) {
    shape?.remove();
    map.pm.disableDraw();
    shape = outline && shapeOf(outline, LOOKS.proposed).addTo(map).on("pm:edit", report);
    if (shape) shape.pm.enable(RULES);
    else {
      const line = LOOKS.proposed;
      const looks = { templineStyle: line, hintlineStyle: { ...line, dashArray: "4 6" } };
      map.pm.enableDraw("Polygon", { ...RULES, ...looks, tooltips: false });
    }
    map.getContainer().focus();
  }

  const moved = (place: L.LatLng, by: L.Point) => map.unproject(map.project(place).add(by));

  /** The corner that has the focus or, if none has, the whole outline. */
  function nudge(outline: L.Polygon, by: L.Point, focused: EventTarget | null) {
    let corner: L.Marker | undefined;
    map.eachLayer((layer) => {
      if (layer instanceof L.Marker && layer.getElement() === focused) corner = layer;
    });
    if (corner) {
      corner.fire("movestart").fire("dragstart").setLatLng(moved(corner.getLatLng(), by));
      corner.fire("moveend").fire("dragend");
      return;
    }
    moveShape(outline, (place) => moved(place, by)).pm.enable(RULES);
    report();
  }

  /** While drawing by keyboard, the middle of the map stands in for the pointer. */
  const atMiddle = (type: string) => map.fire(type, { latlng: map.getCenter(), originalEvent: {} });

  function onKey(event: KeyboardEvent) {
    const arrow = ARROWS[event.key];
    if (arrow) {
      const step = L.point(arrow).multiplyBy(event.shiftKey ? STEPS_WITH_SHIFT : 1);
      if (shape) nudge(shape, step.multiplyBy(STEP_PIXELS), event.target);
      else map.panBy(step.multiplyBy(DRAWING_STEP_PIXELS), { animate: false });
    } else if (shape || event.key !== " ") return;
    event.preventDefault();
    event.stopPropagation(); // Leaflet would pan as well.
    if (shape) return;
    atMiddle("mousemove");
    if (!arrow) atMiddle("click");
  }

  const onDrawn: L.PM.CreateEventHandler = ({ layer }) => {
    const outline = (layer.remove() as L.Polygon).toGeoJSON(false).geometry;
    // The library is still ending its drawing mode.
    queueMicrotask(() => {
      show(outline);
      onChange(outline);
    });
  };

  const listening = new AbortController();
  map.getContainer().addEventListener("keydown", onKey, { signal: listening.signal });
  map.on("pm:create", onDrawn).on("layeradd", nameHandle);
  return {
    show,
    stop() {
      listening.abort();
      map.off("pm:create", onDrawn).off("layeradd", nameHandle);
      map.pm.disableDraw();
      shape?.remove();
      guides.remove();
    },
  };
}
