import { useEffect, useLayoutEffect } from "preact/hooks";
import { t } from "../i18n";
import type { Canvas } from "../map/canvas";
import { currentImagery, dated, type Imagery, versus } from "../state/collections";
import { NONE, opacity, swipe } from "../state/route";
import { Swipe } from "./Swipe";
import { tilesOf } from "./tiles";

/** Orthophotos on the map. As Leaflet's own tiles, they fade and are cut with nothing redrawn. */
export function ImageryView({ canvas }: { canvas: Canvas }) {
  const left = currentImagery.value;
  const right = versus.value === NONE ? undefined : versus.value;
  const at = versus.value ? swipe.value / 100 : 1;
  useTiles(canvas, "imagery", left);
  useTiles(canvas, "versus", right);
  useStrip(canvas, "imagery", 0, at);
  useStrip(canvas, "versus", at, 1);
  return left && versus.value ? (
    <Swipe left={dated(left)} right={right ? dated(right) : t("Map")} />
  ) : null;
}

export function useTiles(canvas: Canvas, pane: string, imagery?: Imagery): void {
  useEffect(() => imagery && canvas.addTiles(tilesOf(imagery, pane)), [canvas, imagery?.tiles]);
}

/** Show a pane only between two shares of the map's width, counted from its left edge. */
function useStrip({ map }: Canvas, pane: string, from: number, to: number): void {
  useLayoutEffect(() => {
    const { style } = map.getPane(pane) as HTMLElement;
    style.opacity = `${opacity.value}%`;
    // A pane travels with the ground, so its cut must move the other way to stay still on screen.
    function cut() {
      const size = map.getSize();
      const a = map.containerPointToLayerPoint([from * size.x, 0]);
      const b = map.containerPointToLayerPoint([to * size.x, size.y]);
      style.clipPath = `path("M${a.x} ${a.y}H${b.x}V${b.y}H${a.x}Z")`;
    }
    cut();
    map.on("move resize viewreset", cut);
    return () => map.off("move resize viewreset", cut);
  }, [map, opacity.value, from, to]);
}
