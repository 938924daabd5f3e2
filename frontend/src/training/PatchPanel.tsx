import { GraduationCap, Pencil, Trash2, Undo2, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../corrections/useAction";
import type { Canvas } from "../map/canvas";
import { Button, Dot, IconButton, JobProgress, Problem } from "../shell/controls";
import type { Imagery } from "../state/collections";
import { drawing } from "../state/drawing";
import { command, isActive } from "../state/jobs";
import { addressWith, go } from "../state/route";
import { MaskPreview } from "./MaskPreview";
import { KINDS, type Kind, outlinesOf, usePatches, usePatchLayer } from "./patches";
import { createSet, jobOf, useTrainings } from "./trainings";

const TITLE = "Train from patches";
const MIN_PATCHES = 3;

export function PatchPanel({ imagery, canvas }: { imagery: Imagery; canvas?: Canvas }) {
  const { value, error } = useTrainings();
  const sets = value?.sets.filter(
    (set) => set.source === "patches" && set.collection === imagery.id,
  );
  const runs = value?.runs.filter((run) => sets?.some(({ id }) => id === run.training_set));
  const job = runs?.[0] && jobOf(runs[0]);
  const trained = runs?.find(({ detector }) => detector);

  const { patches, change, undo, canUndo } = usePatches(imagery, sets?.[0]);
  const [pen, setPen] = useState<Kind>();
  const kind = drawing.value === "patch" ? pen : undefined;
  usePatchLayer(canvas, kind, patches, change);
  function take(next?: Kind) {
    setPen(next);
    drawing.value = next ? "patch" : null;
  }

  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    heading.current?.focus();
    return () => take();
  }, []);

  const outlines = {
    building: outlinesOf(patches, "building"),
    other: outlinesOf(patches, "other"),
  };
  const enough = Object.values(outlines).every(({ length }) => length >= MIN_PATCHES);
  const starting = useAction();
  function train() {
    take();
    const { building, other } = outlines;
    return createSet({ collection: imagery.id, building_patches: building, other_patches: other });
  }

  return (
    <aside class="panel left patches" aria-label={TITLE}>
      <header>
        <h2 ref={heading} tabIndex={-1}>
          {TITLE}
        </h2>
        <IconButton label="Close" icon={X} onClick={() => go(addressWith({ patches: null }))} />
      </header>
      <section>
        <p>
          Draw at least {MIN_PATCHES} patches of each kind on {imagery.name}. Keep inside the roofs,
          and show every sort of roof and of ground: roads, yards, trees, shadows.
        </p>
        {(["building", "other"] as const).map((each) => (
          <Button
            key={each}
            class="patch-pen"
            icon={Pencil}
            aria-pressed={each === kind}
            onClick={() => take(each === kind ? undefined : each)}
          >
            {KINDS[each].label}
            <data value={outlines[each].length}>{outlines[each].length}</data>
            <Dot colour={KINDS[each].look.color} />
          </Button>
        ))}
        <div class="buttons">
          <Button icon={Undo2} disabled={!canUndo} onClick={undo}>
            Undo
          </Button>
          <Button icon={Trash2} disabled={patches.length === 0} onClick={() => change([])}>
            Clear
          </Button>
        </div>
      </section>
      <section>
        {job && isActive(job) ? (
          <div class="with-button">
            <JobProgress job={job} />
            <Button onClick={() => command("cancel", job.id)}>Cancel</Button>
          </div>
        ) : (
          <Button
            class="primary"
            icon={GraduationCap}
            disabled={!enough || starting.busy}
            onClick={() => starting.run(train)}
          >
            {trained ? "Train again" : "Train"}
          </Button>
        )}
        <Problem>{starting.error || error?.message || job?.error}</Problem>
      </section>
      {trained && canvas && <MaskPreview run={trained} imagery={imagery} canvas={canvas} />}
    </aside>
  );
}
