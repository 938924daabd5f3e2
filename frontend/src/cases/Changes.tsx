/** The Review page for changes: whichever comparison the address names, as far as it has come. */

import { Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { Button, Choice, IconButton, JobProgress, Problem } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { Link } from "../shell/Link";
import { imageries } from "../state/collections";
import { command, jobs } from "../state/jobs";
import { layers } from "../state/layers";
import { go, layerId, update } from "../state/route";
import { CaseReview } from "./CaseReview";
import { CompareButton } from "./CompareDialog";
import { Overview } from "./Overview";
import { addressOf, comparisonId, refresh, useComparisons, view } from "./state";
import { type Comparison, isReady } from "./words";

/** `queues` is the choice of the kind of work. */
export function Changes({ queues }: { queues: ComponentChildren }) {
  const { all, error, loading } = useComparisons();
  const isOfLayer = (each: Comparison) =>
    [each.register, each.detections].includes(Number(layerId.value));
  const comparison = comparisonId.value
    ? all?.find(({ id }) => String(id) === comparisonId.value)
    : (all?.find(isOfLayer) ?? all?.[0]);
  // Named in the address, it stays when a colleague starts a newer one.
  useEffect(
    () => comparison && update({ comparison: comparison.id }),
    [comparison?.id, comparisonId.value],
  );

  const choices = (
    <>
      {queues}
      {all?.length ? <Picker all={all} comparison={comparison} /> : null}
    </>
  );
  if (comparison && isReady(comparison)) {
    return view.value === "queue" ? (
      <CaseReview key={comparison.id} comparison={comparison} />
    ) : (
      <Overview key={comparison.id} comparison={comparison} choices={choices} />
    );
  }
  return (
    <main class="map-page review">
      <aside class="panel left" aria-label="Queue">
        {choices}
      </aside>
      <div class="desk">
        <div class="compare-start">
          {error ? (
            <>
              <Problem>{error.message}</Problem>
              <Button onClick={refresh}>Try again</Button>
            </>
          ) : comparison ? (
            <UnderWay comparison={comparison} />
          ) : (
            all &&
            !(loading && comparisonId.value) && <Welcome isLost={Boolean(comparisonId.value)} />
          )}
        </div>
      </div>
    </main>
  );
}

function Picker({ all, comparison }: { all: Comparison[]; comparison?: Comparison }) {
  const [isDeleting, setDeleting] = useState(false);
  async function remove({ id }: Comparison) {
    await call(api.DELETE("/api/comparisons/{id}/", byId(id)));
    const next = all.find((other) => other.id !== id);
    refresh();
    go(addressOf(next?.id));
  }
  return (
    <section>
      <div class="with-button">
        <Choice
          label="Comparison"
          value={String(comparison?.id)}
          options={all.map(({ id, name }) => ({ value: String(id), label: name }))}
          onChange={(id) => go(addressOf(Number(id)))}
        />
        {comparison && (
          <IconButton
            class="for-editors"
            label="Delete this comparison"
            icon={Trash2}
            onClick={() => setDeleting(true)}
          />
        )}
      </div>
      {comparison && <CompareButton />}
      {isDeleting && comparison && (
        <Dialog
          title={`Delete ${comparison.name}?`}
          onClose={() => setDeleting(false)}
          action={{ label: "Delete", run: () => remove(comparison) }}
        >
          <p>
            Its queue goes. What was accepted stays in the register, and rejections are remembered.
          </p>
        </Dialog>
      )}
    </section>
  );
}

function UnderWay({ comparison: { name, state, error, job } }: { comparison: Comparison }) {
  if (state === "failed") {
    return (
      <>
        <h1>The comparison did not finish</h1>
        <Problem>{error || "It was cancelled."}</Problem>
        <Button class="for-editors" onClick={() => command("retry", job)}>
          Try again
        </Button>
      </>
    );
  }
  return (
    <>
      <h1>{state === "detecting" ? "Detecting buildings" : "Comparing with the register"}</h1>
      <p>{name}. You may close the page meanwhile.</p>
      <JobProgress job={jobs.value[job]} />
      <Button class="for-editors" onClick={() => command("cancel", job)}>
        Cancel
      </Button>
    </>
  );
}

function Welcome({ isLost }: { isLost: boolean }) {
  const missing = [
    !layers.value.length && "your register",
    !imageries.value.length && !layers.value.some(({ detection }) => detection) && "an orthophoto",
  ].filter(Boolean);
  return (
    <>
      <h1>{isLost ? "That comparison is not here" : "See what has changed on the ground"}</h1>
      <p>
        Eaves finds the buildings in your imagery, and lists those that are new, demolished or
        modified. Nothing in the register changes until you accept it.
      </p>
      {missing.length > 0 ? (
        <Link href="/data/">First load {missing.join(" and ")} under Data.</Link>
      ) : (
        <CompareButton isMain />
      )}
    </>
  );
}
