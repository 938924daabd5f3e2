/** The Review page for changes: whichever comparison the address names, as far as it has come. */

import { Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { t } from "../i18n";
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
      <aside class="panel left" aria-label={t("Queue")}>
        {choices}
      </aside>
      <div class="desk">
        <div class="compare-start">
          {error ? (
            <>
              <Problem>{error.message}</Problem>
              <Button onClick={refresh}>{t("Try again")}</Button>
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
          label={t("Comparison")}
          value={String(comparison?.id)}
          options={all.map(({ id, name }) => ({ value: String(id), label: name }))}
          onChange={(id) => go(addressOf(Number(id)))}
        />
        {comparison && (
          <IconButton
            class="for-editors"
            label={t("Delete this comparison")}
            icon={Trash2}
            onClick={() => setDeleting(true)}
          />
        )}
      </div>
      {comparison && <CompareButton />}
      {isDeleting && comparison && (
        <Dialog
          title={t("Delete {name}?", { name: comparison.name })}
          onClose={() => setDeleting(false)}
          action={{ label: t("Delete"), run: () => remove(comparison) }}
        >
          <p>
            {t(
              "Its queue goes. What was accepted stays in the register, and rejections are remembered.",
            )}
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
        <h1>{t("The comparison did not finish")}</h1>
        <Problem>{error || t("It was cancelled.")}</Problem>
        <Button class="for-editors" onClick={() => command("retry", job)}>
          {t("Try again")}
        </Button>
      </>
    );
  }
  return (
    <>
      <h1>{state === "detecting" ? t("Detecting buildings") : t("Comparing with the register")}</h1>
      <p>{t("{name}. You may close the page meanwhile.", { name })}</p>
      <JobProgress job={jobs.value[job]} />
      <Button class="for-editors" onClick={() => command("cancel", job)}>
        {t("Cancel")}
      </Button>
    </>
  );
}

function whatToLoad(): string | undefined {
  const hasRegister = layers.value.length > 0;
  const hasImagery = imageries.value.length > 0 || layers.value.some(({ detection }) => detection);
  if (hasRegister) return hasImagery ? undefined : t("First load an orthophoto under Data.");
  return hasImagery
    ? t("First load your register under Data.")
    : t("First load your register and an orthophoto under Data.");
}

function Welcome({ isLost }: { isLost: boolean }) {
  const missing = whatToLoad();
  return (
    <>
      <h1>{isLost ? t("That comparison is not here") : t("See what has changed on the ground")}</h1>
      <p>
        {t(
          "Eaves finds the buildings in your imagery, and lists those that are new, demolished or modified. Nothing in the register changes until you accept it.",
        )}
      </p>
      {missing ? <Link href="/data/">{missing}</Link> : <CompareButton isMain />}
    </>
  );
}
