import { useState } from "preact/hooks";
import { t } from "../i18n";
import type { Canvas } from "../map/canvas";
import { backgroundOf, creditsOf } from "../map/context";
import { MapCanvas } from "../map/MapCanvas";
import type { Overlay } from "../map/style";
import { Backdrop } from "../review/ReviewMap";
import { type Imagery, imageryWithId } from "../state/collections";
import { layerWithId } from "../state/layers";
import { addPane } from "./outlines";
import type { Comparison } from "./words";

interface Props {
  comparison: Comparison;
  /** To be credited as well. */
  earlier?: Imagery;
  /** Whether to leave out the register. */
  bare?: boolean;
  overlay?: Overlay;
  onReady(canvas: Canvas): void;
}

/** A comparison's imagery, under the register as it is now. */
export function RegisterMap({ comparison, earlier, bare, overlay, onReady }: Props) {
  const [canvas, setCanvas] = useState<Canvas>();
  const layer = layerWithId(comparison.register);
  const imagery = imageryWithId(comparison.collection);
  const minConfidence = layer?.detection?.min_confidence;
  return (
    <>
      <MapCanvas
        label={t("Map")}
        credits={creditsOf(layer, imagery, earlier)}
        onReady={(made) => {
          addPane(made.map);
          setCanvas(made);
          onReady(made);
        }}
        scene={{
          context: backgroundOf(layer, imagery)?.id ?? null,
          buildings: layer && !bare ? { layer, filter: {}, minConfidence } : undefined,
          overImagery: Boolean(imagery),
          overlay,
        }}
      />
      {canvas && <Backdrop canvas={canvas} imagery={imagery} />}
    </>
  );
}
