import { Maximize } from "lucide-preact";
import { t } from "../i18n";
import { Choice, IconButton } from "../shell/controls";
import { currentImagery } from "../state/collections";
import { currentLayer, layers } from "../state/layers";
import { go, mapOf, NONE, update } from "../state/route";
import { overlap } from "./bounds";
import type { Canvas } from "./canvas";

export function LayerControls({ canvas }: { canvas?: Canvas }) {
  const layer = currentLayer.value;
  const imagery = currentImagery.value;

  /** Layers on the same imagery are there to be compared, so the view stays as it is. */
  function show(id: string) {
    const next = layers.value.find((each) => String(each.id) === id);
    if (next && !(imagery && overlap(next.bounds, imagery.bounds))) go(mapOf(next.id));
    else
      update({
        layer: id,
        imagery: next?.detection?.collection ?? imagery?.id,
        building: null,
        min: null,
      });
  }

  return (
    <section class="with-button">
      <Choice
        label={t("Layer")}
        value={String(layer?.id ?? NONE)}
        options={[
          ...(imagery ? [{ value: NONE, label: t("None") }] : []),
          ...layers.value.map(({ id, name }) => ({ value: String(id), label: name })),
        ]}
        onChange={show}
      />
      {layer && (
        <IconButton
          label={t("Zoom to the layer")}
          icon={Maximize}
          onClick={() => canvas?.fit(layer.bounds)}
        />
      )}
    </section>
  );
}
