import { GitCompareArrows } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, call, type Layer } from "../api/client";
import { t } from "../i18n";
import { overlap } from "../map/bounds";
import { Button, Choice } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Link } from "../shell/Link";
import { dated, type Imagery, imageries, imageryWithId } from "../state/collections";
import { layers } from "../state/layers";
import { go } from "../state/route";
import { useOptions } from "./options";
import { addressOf, refresh } from "./state";

interface Props {
  /** What to start from, if the user came from one of them. */
  layer?: Layer;
  imagery?: Imagery;
}

export function CompareButton({ isMain, ...from }: Props & { isMain?: boolean }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button
        class={`for-editors ${isMain ? "primary" : ""}`}
        icon={GitCompareArrows}
        onClick={() => setOpen(true)}
      >
        {t("Compare with the register")}
      </Button>
      {isOpen && <CompareDialog {...from} onClose={() => setOpen(false)} />}
    </>
  );
}

/** Buildings that were detected, or imagery in which they are yet to be. */
interface Source {
  value: string;
  label: string;
  bounds: number[];
  detections?: number;
  collection?: number;
}

/** The latest flight first, and for each its latest detection. */
function sources(): Source[] {
  const detected = layers.value.filter(({ detection }) => detection?.complete);
  const of = ({ id, name, bounds, detection }: Layer): Source => ({
    value: `layer ${id}`,
    label: name,
    bounds,
    detections: id,
    collection: detection?.collection ?? undefined,
  });
  return [
    ...imageries.value.flatMap((imagery) => {
      const { id, bounds } = imagery;
      const own = detected.filter(({ detection }) => detection?.collection === id);
      const undetected = { value: `imagery ${id}`, label: dated(imagery), bounds, collection: id };
      return own.length > 0 ? own.map(of) : [undetected];
    }),
    ...detected.filter(({ detection }) => !imageryWithId(detection?.collection)).map(of),
  ];
}

/** The layers on that ground: imported ones first, and then detections in other imagery. */
const registersFor = (source: Source) =>
  layers.value
    .filter(({ id, bounds }) => id !== source.detections && overlap(bounds, source.bounds))
    .filter(({ detection }) => !detection || detection.collection !== source.collection)
    .sort((a, b) => Number(!b.detection) - Number(!a.detection));

function CompareDialog({ layer, imagery, onClose }: Props & { onClose(): void }) {
  const [chosenSource, setSource] = useState("");
  const [chosenRegister, setRegister] = useState("");
  const all = sources();
  const source =
    all.find(({ value }) => value === chosenSource) ??
    all.find(({ detections }) => layer && detections === layer.id) ??
    all.find(({ collection }) => imagery && collection === imagery.id) ??
    all.find((each) => registersFor(each).length > 0) ??
    all[0];
  const registers = source ? registersFor(source) : [];
  const register = registers.find(({ id }) => String(id) === chosenRegister) ?? registers[0];
  const options = useOptions(register);

  async function run() {
    if (!source || !register) return;
    const { detections, collection } = source;
    const body = {
      register: register.id,
      ...(detections ? { detections } : { collection }),
      options: await options.send(),
    };
    const { id } = await call(api.POST("/api/comparisons/", { body }));
    refresh();
    go(addressOf(id));
  }

  return (
    <Dialog
      title={t("Compare with the register")}
      onClose={onClose}
      action={{ label: t("Compare"), run, disabled: !register }}
    >
      {source && (
        <Choice
          label={t("What is on the ground")}
          hint={source.detections ? undefined : t("Its buildings are detected first.")}
          value={source.value}
          options={all}
          onChange={setSource}
        />
      )}
      {register ? (
        <Choice
          label={t("Register")}
          hint={
            register.detection
              ? t("This is a detection too, so you will see what changed between the two flights.")
              : t("Nothing in it changes until you accept a case.")
          }
          value={String(register.id)}
          options={registers.map(({ id, name }) => ({ value: String(id), label: name }))}
          onChange={setRegister}
        />
      ) : (
        <p class="caution">
          {source
            ? t("No layer of buildings lies on this imagery.")
            : t("There is no imagery yet.")}
          <Link href="/data/" onClickCapture={onClose}>
            {source ? t("Load your register under Data.") : t("Load an orthophoto under Data.")}
          </Link>
        </p>
      )}
      <details>
        <summary>{t("Advanced")}</summary>
        {options.fields}
      </details>
    </Dialog>
  );
}
