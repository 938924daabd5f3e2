/** The training sets and their runs, kept current as their jobs move. */

import { computed, signal } from "@preact/signals";
import { api, byId, call, type Job, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { clock } from "../format";
import { t } from "../i18n";
import { isActive, jobs, track } from "../state/jobs";

export type TrainingSet = Schemas["TrainingSet"];
export type Run = Schemas["TrainingRun"];
export type RunDetail = Schemas["TrainingRunDetail"];
export type Order = Schemas["TrainingOrderRequest"];

const JOB_KINDS = ["cut_training_set", "train_detector"];
const METHOD_NAMES = {
  fast: t("Fine-tuning"),
  maskrcnn: t("Mask R-CNN"),
  pixels: t("Pixel classifiers"),
};
const EVERY = { query: { limit: 1000 } };

const edits = signal(0);
const revision = computed(() => {
  const ours = Object.values(jobs.value).filter(({ kind }) => JOB_KINDS.includes(kind));
  return `${edits.value} ${ours.map(({ id, state }) => id + state)}`;
});

/** Newest first. */
export function useTrainings() {
  return useAnswer(revision.value, async (signal) => {
    const [sets, runs] = await Promise.all([
      call(api.GET("/api/training-sets/", { params: EVERY, signal })),
      call(api.GET("/api/training-runs/", { params: EVERY, signal })),
    ]);
    // A long run may be older than all the recent jobs.
    for (const { job } of runs.results) if (isActive(job)) track(job);
    return { sets: sets.results, runs: runs.results };
  });
}

/** A job as it stands now, which may be later than the answer that held it. */
export const jobOf = ({ job }: { job: Job }) => jobs.value[job.id] ?? job;

export const hasStopped = ({ state }: Job) => state === "failed" || state === "cancelled";

export const recipeOf = ({ method, minutes }: Run) =>
  `${METHOD_NAMES[method]}, ${clock(60 * minutes)}`;

export const useRun = (run: Run | undefined) =>
  useAnswer(
    run && [run.id, jobOf(run).updated],
    async (signal) => run && call(api.GET("/api/training-runs/{id}/", { ...byId(run.id), signal })),
  );

export async function createSet(body: Schemas["NewTrainingSetRequest"]): Promise<void> {
  track((await call(api.POST("/api/training-sets/", { body }))).job);
}

export async function train({ id }: TrainingSet, body: Order): Promise<void> {
  track((await call(api.POST("/api/training-sets/{id}/train/", { ...byId(id), body }))).job);
}

export async function discard(what: "sets" | "runs", id: number): Promise<void> {
  await call(api.DELETE(`/api/training-${what}/{id}/`, byId(id)));
  edits.value++;
}
