import { api, byId, call, type Layer } from "../api/client";
import { Button, Progress, Slider } from "../shell/controls";
import { isActive, jobs, track } from "../state/jobs";
import { minConfidence } from "../state/layers";
import { attempt } from "../state/notices";
import { slide } from "../state/route";

/** How far a detection has come, and which of its outlines to keep. */
export function Detections({ detection }: { detection: NonNullable<Layer["detection"]> }) {
  const job = jobs.value[detection.job];
  const resume = () =>
    attempt(async () => track(await call(api.POST("/api/jobs/{id}/retry/", byId(detection.job)))));
  return (
    <section aria-label="Detection">
      {job && isActive(job) ? (
        <Progress label={job.message || "Waiting for a worker"} done={job.progress} />
      ) : (
        !detection.complete &&
        job?.state !== "succeeded" && (
          <div class="caution">
            <p>Detection stopped part of the way, so buildings are missing.</p>
            <Button onClick={resume}>Detect the rest</Button>
          </div>
        )
      )}
      <Slider
        label="Minimum detection confidence"
        percent={Math.round(100 * (minConfidence.value ?? 0))}
        onChange={(min) => slide({ min })}
      />
      <p class="muted ends">
        <span>More buildings</span>
        <span>Fewer mistakes</span>
      </p>
    </section>
  );
}
