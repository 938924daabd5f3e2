/** Ties the main map to the address bar, the pointer and the keyboard. */

import type L from "leaflet";
import { useEffect, useRef } from "preact/hooks";
import { togglePicked } from "../corrections/picked";
import { seekDrawn } from "../lookalikes/question";
import { currentImagery } from "../state/collections";
import { drawing, type Purpose } from "../state/drawing";
import { currentLayer } from "../state/layers";
import { library } from "../state/library";
import { area, at, imageryId, NONE, update } from "../state/route";
import { areaShape, drawArea } from "./area";
import { type Canvas, featureNear } from "./canvas";

const ZOOM_STEP_FROM_DOTS = 2;
/** Models that share a marker this close up stand on one footprint, whose panel lists them all. */
const LAST_CROWDED_ZOOM = 17;
const NO_MODEL = { model: null, models: 0 };

export function useView(canvas: Canvas | undefined): void {
  const [layer, imagery] = [currentLayer.value, currentImagery.value];
  const home = (imageryId.value ? imagery : layer) ?? layer ?? imagery ?? library.value;
  // By the time the address echoes a view that the map reported, the map may have moved on.
  const reported = useRef("");
  useEffect(() => {
    const wanted = at.peek();
    if (!canvas || (wanted && wanted === reported.current)) return;
    const [zoom = Number.NaN, lat = Number.NaN, lng = Number.NaN] = wanted.split(",").map(Number);
    if (Number.isFinite(zoom + lat + lng)) canvas.map.setView([lat, lng], zoom, { animate: false });
    else if (home?.bounds) canvas.fit(home.bounds);
    reported.current = viewOf(canvas.map);
    update({
      layer: layer?.id ?? NONE,
      ...(imagery && { imagery: imagery.id }),
      at: reported.current,
    });
  }, [canvas, layer?.id, at.value]);

  useEffect(() => {
    if (!canvas) return;
    const remember = () => {
      reported.current = viewOf(canvas.map);
      update({ at: reported.current });
    };
    canvas.map.on("moveend", remember);
    return () => canvas.map.off("moveend", remember);
  }, [canvas]);
}

function viewOf(map: L.Map): string {
  const { lat, lng } = map.getCenter();
  return [map.getZoom(), lat.toFixed(6), lng.toFixed(6)].join();
}

export function useArea(canvas: Canvas | undefined, onDrawn: (purpose: Purpose) => void): void {
  const wkt = area.value;
  const purpose = drawing.value;
  useEffect(() => {
    if (!canvas || !(purpose || wkt) || purpose === "patch") return;
    if (purpose) {
      return drawArea(canvas.map, (drawn) => {
        if (drawn && purpose === "outline") seekDrawn(drawn);
        else if (drawn) update({ area: drawn });
        drawing.value = null;
        if (drawn) onDrawn(purpose);
      });
    }
    const shape = areaShape(wkt).addTo(canvas.map);
    return () => shape.remove();
  }, [canvas, purpose, wkt]);
  useEffect(
    () => () => {
      drawing.value = null;
    },
    [],
  );
}

/**
 * A click, or Enter for the middle of the map, selects a building or a model. Dots zoom in.
 * With Shift, it picks several buildings.
 */
export function usePicking(canvas: Canvas | undefined, enabled: boolean): void {
  useEffect(() => {
    if (!canvas || !enabled) return;
    const { map } = canvas;
    const featureAt = (place: L.LatLng) =>
      featureNear(canvas, place, ["places", "buildings", "dots"]);

    function pick(place: L.LatLng, adds: boolean) {
      const feature = featureAt(place);
      const { model, models } = feature?.layer.id === "places" ? feature.properties : NO_MODEL;
      const isCrowd =
        feature?.layer.id === "dots" || (models > 1 && map.getZoom() < LAST_CROWDED_ZOOM);
      if (isCrowd) map.setView(place, map.getZoom() + ZOOM_STEP_FROM_DOTS);
      else if (!adds || model) update({ model, building: model ? null : feature?.id });
      else if (feature) togglePicked(Number(feature.id));
    }

    const { style } = map.getContainer();
    const handlers: L.LeafletEventHandlerFnMap = {
      click: (event) => pick(event.latlng, event.originalEvent.shiftKey),
      mousemove: ({ latlng, originalEvent }) => {
        if (!originalEvent.buttons) style.cursor = featureAt(latlng) ? "pointer" : "";
      },
      keydown: ({ originalEvent: { key, target, shiftKey } }) => {
        if (key === "Enter" && target === map.getContainer()) pick(map.getCenter(), shiftKey);
        if (key === "Escape") update({ building: null, model: null, picked: null });
      },
    };
    map.on(handlers);
    return () => {
      map.off(handlers);
      style.cursor = "";
    };
  }, [canvas, enabled]);
}
