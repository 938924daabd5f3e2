import { useEffect, useRef } from "preact/hooks";
import { Button, JobProgress, Problem } from "../shell/controls";
import { command, isActive } from "../state/jobs";
import { attempt } from "../state/notices";
import { LossCurve } from "./LossCurve";
import { discard, jobOf, type Run, useRun } from "./trainings";

/** A run that has made no version yet: it is under way, was cancelled or has failed. */
export function RunProgress({ run }: { run: Run }) {
  const job = jobOf(run);
  const curve = useRun(run).value?.curve ?? [];
  const hasBegun = curve.length > 0;

  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isActive(job)) section.current?.scrollIntoView({ block: "center" });
  }, []);

  return (
    <section ref={section} class="version-trial training-run" aria-label="Run">
      <header>
        <h4>{job.title}</h4>
        {isActive(job) ? (
          <Button onClick={() => command("cancel", job.id)}>Cancel</Button>
        ) : (
          job.state !== "succeeded" && (
            <>
              <Button onClick={() => command("retry", job.id)}>
                {hasBegun ? "Resume" : "Retry"}
              </Button>
              <Button onClick={() => attempt(() => discard("runs", run.id))}>Discard</Button>
            </>
          )
        )}
      </header>
      {isActive(job) && <JobProgress job={job} />}
      {job.state === "cancelled" && (
        <p>Cancelled. It can go on from where it last saved its work.</p>
      )}
      <Problem>{job.error}</Problem>
      {hasBegun && <LossCurve curve={curve} seconds={60 * run.minutes} />}
    </section>
  );
}
