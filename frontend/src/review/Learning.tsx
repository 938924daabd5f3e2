import { RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { rich, t, tn } from "../i18n";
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
    <section aria-label={t("Learning")}>
      <h3>{t("Learning")}</h3>
      {job && isActive(job) ? (
        <JobProgress job={job} />
      ) : (
        <Progress
          still
          done={answers / BATCH_ANSWERS}
          label={
            isFull
              ? tn(
                  "{count} new answer. It is time to classify again.",
                  "{count} new answers. It is time to classify again.",
                  answers,
                )
              : tn(
                  "{done} of a batch of {count} answer",
                  "{done} of a batch of {count} answers",
                  BATCH_ANSWERS,
                  { done: Math.max(answers, 0) },
                )
          }
        />
      )}
      {answers > 0 && !(job && isActive(job)) && (
        <Button
          class={`for-editors ${isFull ? "primary" : ""}`}
          icon={RefreshCw}
          onClick={classify}
        >
          {t("Classify again")}
        </Button>
      )}
      <p class="muted">
        {rich(
          "Classifying again learns from your answers, for this layer. For every layer, {retrain}.",
          { retrain: <Link href="/models/">{t("retrain the model")}</Link> },
        )}
      </p>
      <p class="muted">{layer.classification?.use_basis}</p>
    </section>
  );
}
