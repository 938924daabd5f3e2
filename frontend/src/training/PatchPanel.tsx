import { GraduationCap, Pencil, Trash2, Undo2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { useAction } from "../corrections/useAction";
import { t } from "../i18n";
import type { Canvas } from "../map/canvas";
import { Button, JobProgress, Problem } from "../shell/controls";
import type { Imagery } from "../state/collections";
import { drawing } from "../state/drawing";
import { command } from "../state/jobs";
import { MaskPreview } from "./MaskPreview";
import { Panel } from "./panels";
import { KINDS, type Kind, outlinesOf, usePatches, usePatchLayer } from "./patches";
import { createSet, hasStopped, jobOf, useTrainings } from "./trainings";

const MIN_PATCHES = 3;
/** Patches hold few pixels, and whoever refines them waits for each round. */
const MINUTES = 0.2;

export function PatchPanel({ imagery, canvas }: { imagery: Imagery; canvas?: Canvas }) {
  const { value, error } = useTrainings();
  const sets = value?.sets.filter(
    (set) => set.source === "patches" && set.collection === imagery.id,
  );
  const runs = value?.runs.filter((run) => sets?.some(({ id }) => id === run.training_set));
  const job = runs?.[0] && jobOf(runs[0]);
  const isBusy = job && !hasStopped(job) && !runs[0]?.detector;
  const trained = runs?.find(({ detector }) => detector);

  const { patches, change, undo, canUndo } = usePatches(imagery, sets?.[0]);
  const [pen, setPen] = useState<Kind>();
  const kind = drawing.value === "patch" ? pen : undefined;
  usePatchLayer(canvas, kind, patches, change);
  function take(next?: Kind) {
    setPen(next);
    drawing.value = next ? "patch" : null;
    if (next) canvas?.map.getContainer().focus();
  }

  useEffect(() => () => take(), []);

  const outlines = {
    building: outlinesOf(patches, "building"),
    other: outlinesOf(patches, "other"),
  };
  const enough = Object.values(outlines).every(({ length }) => length >= MIN_PATCHES);
  const starting = useAction();
  function train() {
    take();
    const { building, other } = outlines;
    return createSet({
      collection: imagery.id,
      building_patches: building,
      other_patches: other,
      train: { minutes: MINUTES },
    });
  }

  return (
    <Panel title={t("Train from patches")}>
      <section>
        <p>
          {t(
            "Draw at least {minPatches} patches of each kind on {name}. Keep inside the roofs, and show every sort of roof and of ground: roads, yards, trees, shadows.",
            { minPatches: MIN_PATCHES, name: imagery.name },
          )}
        </p>
        {(["building", "other"] as const).map((each) => (
          <Button
            key={each}
            class={`patch-pen ${each}`}
            icon={Pencil}
            aria-pressed={each === kind}
            onClick={() => take(each === kind ? undefined : each)}
          >
            {KINDS[each].label}
            <data value={outlines[each].length}>{outlines[each].length}</data>
            <i style={{ color: KINDS[each].look.color }} />
          </Button>
        ))}
        <div class="buttons">
          <Button icon={Undo2} disabled={!canUndo} onClick={undo}>
            {t("Undo")}
          </Button>
          <Button icon={Trash2} disabled={patches.length === 0} onClick={() => change([])}>
            {t("Clear")}
          </Button>
        </div>
      </section>
      <section>
        {isBusy ? (
          <div class="with-button">
            <JobProgress job={job} />
            <Button onClick={() => command("cancel", job.id)}>{t("Cancel")}</Button>
          </div>
        ) : (
          <Button
            class="primary"
            icon={GraduationCap}
            disabled={!enough || starting.busy}
            onClick={() => starting.run(train)}
          >
            {trained ? t("Train again") : t("Train")}
          </Button>
        )}
        {trained && (
          <p class="muted">{t("Where the preview is wrong, draw more patches and train again.")}</p>
        )}
        <Problem>{starting.error || error?.message || job?.error}</Problem>
      </section>
      {trained?.detector && canvas && (
        <MaskPreview
          version={trained.version}
          detector={trained.detector}
          imagery={imagery}
          canvas={canvas}
        />
      )}
    </Panel>
  );
}
