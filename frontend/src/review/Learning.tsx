import { RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { counted } from "../format";
import { Button, JobProgress, Progress } from "../shell/controls";
import { Link } from "../shell/Link";
import { isActive, jobs, track } from "../state/jobs";
import { attempt } from "../state/notices";

const BATCH_ANSWERS = 50;

/** Counts the answers that the model has not heard yet, and offers to pass them on. */
export function Learning({ layer, answers }: { layer: Layer; answers: number }) {
  const [started, setStarted] = useState(0);
  const job = jobs.value[started];
  const isFull = answers >= BATCH_ANSWERS;
  const classify = () =>
    attempt(async () => {
      const order = { ...byId(layer.id), body: {} };
      setStarted(track(await call(api.POST("/api/layers/{id}/classify/", order))).id);
    });
  return (
    <section aria-label="Learning">
      <h3>Learning</h3>
      {job && isActive(job) ? (
        <JobProgress job={job} />
      ) : (
        <Progress
          still
          done={answers / BATCH_ANSWERS}
          label={
            isFull
              ? `${counted(answers, "new answer")}. It is time to classify again.`
              : `${Math.max(answers, 0)} of a batch of ${BATCH_ANSWERS} answers`
          }
        />
      )}
      {answers > 0 && !(job && isActive(job)) && (
        <Button
          class={`for-editors ${isFull ? "primary" : ""}`}
          icon={RefreshCw}
          onClick={classify}
        >
          Classify again
        </Button>
      )}
      <p class="muted">
        Classifying again learns from your answers, for this layer. For every layer,{" "}
        <Link href="/models/">retrain the model</Link>.
      </p>
      <p class="muted">{layer.classification?.use_basis}</p>
    </section>
  );
}
