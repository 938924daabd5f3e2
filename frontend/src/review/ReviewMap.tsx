import type { Geometry } from "geojson";
import { useEffect, useState } from "preact/hooks";
import type { Layer } from "../api/client";
import { t } from "../i18n";
import { useTiles } from "../imagery/ImageryView";
import { boxAround, overlap } from "../map/bounds";
import type { Canvas } from "../map/canvas";
import { backgroundOf, creditsOf } from "../map/context";
import { MapCanvas } from "../map/MapCanvas";
import { type Imagery, imageries } from "../state/collections";
import { minConfidence } from "../state/layers";

const CLOSEST_ZOOM = 19;
const MARGIN_PIXELS = 60;

interface Props {
  layer: Layer;
  outline?: Geometry;
  onReady?(canvas: Canvas): void;
}

/** An outline among its neighbours, over the latest imagery of that place. */
export function ReviewMap({ layer, outline, onReady }: Props) {
  const [canvas, setCanvas] = useState<Canvas>();
  const box = outline ? boxAround(outline) : layer.bounds;
  const imagery = imageries.value.find(({ bounds }) => overlap(bounds, box));
  useEffect(() => {
    canvas?.fit(box, { maxZoom: CLOSEST_ZOOM, padding: [MARGIN_PIXELS, MARGIN_PIXELS] });
  }, [canvas, box.join()]);
  useEffect(() => canvas && onReady?.(canvas), [canvas]);
  return (
    <>
      <MapCanvas
        label={t("Map")}
        credits={creditsOf(layer, imagery)}
        onReady={setCanvas}
        scene={{
          context: backgroundOf(layer)?.id ?? null,
          buildings: { layer, colour: "use", filter: {}, minConfidence: minConfidence.value },
          overImagery: Boolean(imagery),
          highlight: outline,
        }}
      />
      {canvas && <Backdrop canvas={canvas} imagery={imagery} />}
    </>
  );
}

export function Backdrop({ canvas, imagery }: { canvas: Canvas; imagery?: Imagery }) {
  useTiles(canvas, "imagery", imagery);
  return null;
}
