import { Clock } from "lucide-preact";
import { useState } from "preact/hooks";
import { duration } from "../format";
import { rich, t } from "../i18n";
import { AreaChoice } from "../imagery/AreaChoice";
import { overlap } from "../map/bounds";
import { Choice, Quantity } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Link } from "../shell/Link";
import { currentImagery, dated, type Imagery, imageries } from "../state/collections";
import { drawing } from "../state/drawing";
import { currentLayer, layers } from "../state/layers";
import { area, go, lastArea, mapAt, page } from "../state/route";
import { FileField, useFile } from "./FileField";
import { OrderFields, useOrder } from "./OrderFields";
import { mapOfPatches } from "./patches";
import { createSet, type TrainingSet, train, useTrainings } from "./trainings";

/** Detections are no register: a detector would learn its own mistakes from them. */
const registersOn = ({ bounds }: Imagery) =>
  layers.value.filter((layer) => !layer.detection && overlap(layer.bounds, bounds));

/** The imagery and the footprints: at first those on the map, or else the latest that meet. */
function usePair() {
  const onMap = page.value === "/";
  const [imageryId, setImagery] = useState(onMap ? String(currentImagery.value?.id) : "");
  const [layerId, setLayer] = useState(onMap ? String(currentLayer.value?.id) : "");
  const imagery =
    imageries.value.find(({ id }) => String(id) === imageryId) ??
    imageries.value.find((each) => registersOn(each).length > 0) ??
    imageries.value[0];
  const registers = imagery ? registersOn(imagery) : [];
  const layer = registers.find(({ id }) => String(id) === layerId) ?? registers[0];
  return { imagery, layer, registers, setImagery, setLayer };
}

export function ImproveDialog({ onClose }: { onClose(): void }) {
  const pair = usePair();
  const { imagery, layer } = pair;
  const [inArea, setInArea] = useState(Boolean(area.value));
  const [fromCoco, setFromCoco] = useState(false);
  const [metres, setMetres] = useState("");
  const coco = useFile();
  const order = useOrder();

  async function run() {
    const source = fromCoco
      ? { upload: await coco.send(), metres_per_pixel: Number(metres) || undefined }
      : { collection: imagery?.id, layer: layer?.id, area: inArea ? lastArea.value : "" };
    await createSet({ ...source, train: await order.complete() });
    go("/models/");
  }
  function draw() {
    onClose();
    const shown = page.value === "/" && imagery === currentImagery.value;
    if (!shown || layer !== currentLayer.value)
      go(mapAt({ layer: layer?.id, imagery: imagery?.id }));
    drawing.value = "training";
  }

  return (
    <Dialog
      title={t("Improve the detector for your city")}
      onClose={onClose}
      action={{ label: t("Start training"), run, disabled: !(fromCoco ? coco.file : layer) }}
    >
      {fromCoco ? (
        <>
          <FileField label={t("Choose a COCO zip")} suffixes={[".zip"]} pending={coco} />
          <Quantity
            label={t("Metres a pixel")}
            hint={t("Of its pictures. A set that came from Eaves says so itself.")}
            min={0.01}
            value={metres}
            onChange={setMetres}
          />
        </>
      ) : (
        <>
          <PairFields {...pair} />
          {layer && (
            <AreaChoice
              whole={t("Wherever they overlap")}
              area={lastArea.value}
              inArea={inArea}
              onChange={setInArea}
              onDraw={draw}
            />
          )}
        </>
      )}
      {(fromCoco || layer) && <Outlook minutes={order.minutes} />}
      <details>
        <summary>{t("Advanced")}</summary>
        <div class="stack">
          <OrderFields order={order} bands={fromCoco ? undefined : imagery?.band_roles} />
          <label class="tick">
            <input type="checkbox" checked={fromCoco} onChange={() => setFromCoco(!fromCoco)} />
            {t("Learn from a COCO zip instead")}
          </label>
        </div>
      </details>
    </Dialog>
  );
}

function PairFields({ imagery, layer, registers, ...set }: ReturnType<typeof usePair>) {
  if (!imagery) {
    return (
      <p>
        {rich(
          "The detector learns from your orthophotos and the footprints on them. {loadBoth}, and come back.",
          { loadBoth: <Link href="/data/">{t("Load both under Data")}</Link> },
        )}
      </p>
    );
  }
  return (
    <>
      <Choice
        label={t("Imagery")}
        value={String(imagery.id)}
        options={imageries.value.map((each) => ({ value: String(each.id), label: dated(each) }))}
        onChange={set.setImagery}
      />
      {layer ? (
        <Choice
          label={t("Footprints")}
          hint={t("A few hundred buildings are enough. Some may be missing or out of date.")}
          value={String(layer.id)}
          options={registers.map(({ id, name }) => ({ value: String(id), label: name }))}
          onChange={set.setLayer}
        />
      ) : (
        <p>
          {rich("No footprints lie on this imagery. {loadThem}, or {drawPatches} instead.", {
            loadThem: <Link href="/data/">{t("Load them under Data")}</Link>,
            drawPatches: (
              <Link href={mapOfPatches(imagery.id)}>{t("draw a few patches on the map")}</Link>
            ),
          })}
        </p>
      )}
    </>
  );
}

export function TrainDialog({ set, onClose }: { set: TrainingSet; onClose(): void }) {
  const previous = useTrainings().value?.runs.find(({ training_set }) => training_set === set.id);
  const order = useOrder(set.from_patches, previous);
  async function run() {
    await train(set, await order.complete());
    go("/models/");
  }
  return (
    <Dialog
      title={t("Train on {name}", { name: set.name })}
      onClose={onClose}
      action={{ label: t("Train"), run }}
    >
      {set.suspects > set.undecided && (
        <p>{t("It will learn from your answers on the suspects too.")}</p>
      )}
      <Outlook minutes={order.minutes} />
      <details>
        <summary>{t("Advanced")}</summary>
        <div class="stack">
          <OrderFields order={order} bands={set.bands} />
        </div>
      </details>
    </Dialog>
  );
}

function Outlook({ minutes }: { minutes?: number }) {
  return (
    <div class="estimate">
      <Clock size={20} aria-hidden />
      <p>
        <strong>
          {minutes && t("Training will take {duration}", { duration: duration(60 * minutes) })}
        </strong>
        <small>
          {t(
            "You may close the page meanwhile. Nothing changes until an administrator switches to the new version.",
          )}
        </small>
      </p>
    </div>
  );
}
