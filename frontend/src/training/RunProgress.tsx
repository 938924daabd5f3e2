import { useEffect, useRef } from "preact/hooks";
import type { Job } from "../api/client";
import { t } from "../i18n";
import { Button, JobProgress, Problem } from "../shell/controls";
import { command, isActive } from "../state/jobs";
import { attempt } from "../state/notices";
import { LossCurve } from "./LossCurve";
import { discard, hasStopped, type Run, recipeOf, useRun } from "./trainings";

/** A run that has made no version yet or, with no `run`, the making of its training set. */
export function RunProgress({ job, run }: { job: Job; run?: Run }) {
  const curve = useRun(run).value?.curve ?? [];
  const hasBegun = run && curve.length > 0;

  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isActive(job)) section.current?.scrollIntoView({ block: "center" });
  }, []);

  return (
    <section ref={section} class="training-run" aria-label={t("Run")}>
      <header>
        <h4>{run ? recipeOf(run) : t("Making the training set")}</h4>
        {isActive(job) && (
          <Button class="for-editors" onClick={() => command("cancel", job.id)}>
            {t("Cancel")}
          </Button>
        )}
        {hasStopped(job) && run && (
          <Button class="for-editors" onClick={() => attempt(() => discard("runs", run.id))}>
            {t("Discard")}
          </Button>
        )}
        {hasStopped(job) && (
          <Button class="for-editors" onClick={() => command("retry", job.id)}>
            {hasBegun ? t("Resume") : t("Retry")}
          </Button>
        )}
      </header>
      {isActive(job) && <JobProgress job={job} />}
      {job.state === "cancelled" && (
        <p>
          {t("Cancelled.")} {hasBegun && t("It can go on from where it last saved its work.")}
        </p>
      )}
      <Problem>{job.error}</Problem>
      {hasBegun && <LossCurve curve={curve} seconds={60 * run.minutes} />}
    </section>
  );
}
