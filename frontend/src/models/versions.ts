/** The versions of each task's model, and what can be done with them. */

import { computed, signal } from "@preact/signals";
import { api, byId, call, type Job, type Layer, type Schemas } from "../api/client";
import { t } from "../i18n";
import { ending, isActive, jobs, track } from "../state/jobs";
import { layers } from "../state/layers";
import { parameter, update } from "../state/route";

export type Task = Schemas["ModelTask"];
export type Version = Schemas["Version"];
/** Null is the shipped model. */
export type VersionId = Version["id"];

const JOB_KINDS = ["retrain_use", "train_detector", "load_version", "compare_version"];

const modelJobs = computed(() =>
  Object.values(jobs.value).filter((job) => JOB_KINDS.includes(job.kind)),
);
export const isRunning = (kind: string) =>
  modelJobs.value.some((job) => job.kind === kind && isActive(job));

const switches = signal(0);
/** Changes whenever the versions may have. */
export const revision = computed(
  () => `${switches.value} ${modelJobs.value.filter((job) => !isActive(job)).map(({ id }) => id)}`,
);

export const openedVersion = parameter("version");
export const keyOf = (id: VersionId) => String(id ?? "shipped");
export const titleOf = (id: VersionId) =>
  id === null ? t("Shipped model") : t("Version {id}", { id });
/** For the middle of a sentence. */
export const nameOf = (id: VersionId) =>
  id === null ? t("the shipped model") : t("version {id}", { id });

export const share = (value: number) =>
  value.toLocaleString(undefined, { style: "percent", minimumFractionDigits: 1 });

const of = ({ task }: Task) => ({ params: { path: { task } } });

export async function switchTo(task: Task, version: VersionId, confirm = false): Promise<void> {
  const body = { version, confirm };
  await call(api.POST("/api/models/{task}/switch/", { ...of(task), body })).finally(() => {
    switches.value++;
  });
}

export async function compare(task: Task, version: VersionId): Promise<void> {
  track(await call(api.POST("/api/models/{task}/compare/", { ...of(task), body: { version } })));
  update({ version: keyOf(version) });
}

/** The newest version is the one that the page opens, unless the address names another. */
export function openNewestAfter(job: Job): void {
  void ending(job).then(() => location.pathname === "/models/" && update({ version: null }));
}

/** The layers that were classified by some other version of this task's model. */
export function classifiedOtherwise({ task }: Task, { name }: Version): Layer[] {
  if (task !== "use" && task !== "shape") return [];
  return layers.value.filter(
    ({ classification }) => classification && !classification[`${task}_version`].includes(name),
  );
}

export async function classifyAgain(outdated: Layer[]): Promise<void> {
  for (const { id } of outdated) {
    track(await call(api.POST("/api/layers/{id}/classify/", { ...byId(id), body: {} })));
  }
}
