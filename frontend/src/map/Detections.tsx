import type { Layer } from "../api/client";
import { CompareButton } from "../cases/CompareDialog";
import { t } from "../i18n";
import { Button, JobProgress, Slider } from "../shell/controls";
import { command, isActive, jobs } from "../state/jobs";
import { minConfidence } from "../state/layers";
import { slide } from "../state/route";

/** How far a detection has come, and which of its outlines to keep. */
export function Detections(props: { layer: Layer; detection: NonNullable<Layer["detection"]> }) {
  const { layer, detection } = props;
  const job = jobs.value[detection.job];
  return (
    <section aria-label={t("Detection")}>
      {job && isActive(job) ? (
        <div class="with-button">
          <JobProgress job={job} />
          <Button class="for-editors" onClick={() => command("cancel", job.id)}>
            {t("Cancel")}
          </Button>
        </div>
      ) : (
        !detection.complete &&
        job?.state !== "succeeded" && (
          <div class="caution">
            <p>
              {t("Detection stopped part of the way, so buildings are missing. {error}", {
                error: job?.error,
              })}
            </p>
            <Button class="for-editors" onClick={() => command("retry", detection.job)}>
              {t("Detect the rest")}
            </Button>
          </div>
        )
      )}
      <Slider
        label={t("Minimum detection confidence")}
        percent={Math.round(100 * (minConfidence.value ?? 0))}
        onChange={(min) => slide({ min })}
      />
      <p class="muted ends">
        <span>{t("More buildings")}</span>
        <span>{t("Fewer mistakes")}</span>
      </p>
      {detection.complete && <CompareButton layer={layer} />}
    </section>
  );
}
