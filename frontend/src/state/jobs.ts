/** The recent jobs, kept current by the server's WebSocket. */

import { computed, effect, signal } from "@preact/signals";
import { api, byId, call, type Job } from "../api/client";
import { pause } from "../api/useAnswer";
import { t } from "../i18n";
import { allCollections, loadCollections } from "./collections";
import { layers, loadLayers } from "./layers";
import { addsModels, loadLibrary } from "./library";
import { attempt } from "./notices";

const RECENT = 30;
const RECONNECT_MS = 3000;
const POLL_MS = 4000;
const LINGER_MS = 6000;
const RELOAD_MS = 1000;
const PREVIEWS = ["preview_file", "preview_edition"];
const CHANGE_NOTHING = [...PREVIEWS, "export_layer"];

export const jobs = signal<Record<number, Job>>({});
export const isActive = (job: Job) => job.state === "queued" || job.state === "running";

export const readsImagery = (job: Job) => job.kind === "read_collection";
const isSuperseded = (job: Job) =>
  readsImagery(job) && !isActive(job) && !allCollections.value?.some((each) => each.job === job.id);

/** One follows each accepted change, and is news only if it fails. */
const isRoutine = (job: Job) => job.kind === "classify_altered" && job.state !== "failed";

/** Newest first. A preview has its dialog, and a reading that is over counts only if it is the last. */
export const listedJobs = computed(() =>
  Object.values(jobs.value)
    .filter((job) => !PREVIEWS.includes(job.kind) && !isSuperseded(job) && !isRoutine(job))
    .reverse(),
);

/** Jobs that ended while this page watched. A failure stays until it is dismissed. */
export const justEnded = signal<number[]>([]);

export function track(job: Job): Job {
  const before = jobs.peek()[job.id];
  if (before && before.updated > job.updated) return before; // An answer that a push overtook.
  jobs.value = { ...jobs.peek(), [job.id]: job };
  if (before && isActive(before) && !isActive(job)) noteEnd(job);
  if (changesData(job, before)) reloadSoon();
  return job;
}

/** Most jobs change the data as they start or end. Those that detect or add do so all along. */
function changesData(job: Job, before?: Job): boolean {
  if (CHANGE_NOTHING.includes(job.kind)) return false;
  if (before ? before.state !== job.state : isActive(job)) return true;
  const detects = layers.peek().some(({ detection }) => detection?.job === job.id);
  return isActive(job) && (detects || addsModels(job));
}

let reloading = false;
let outdated = false;

/** At once, and then no more often than a map can follow. */
async function reloadSoon(): Promise<void> {
  outdated = true;
  if (reloading) return;
  reloading = true;
  while (outdated) {
    outdated = false;
    await Promise.allSettled([loadLayers(), loadCollections(), loadLibrary()]);
    await pause(RELOAD_MS);
  }
  reloading = false;
}

function noteEnd({ id, state }: Job): void {
  justEnded.value = [...justEnded.peek(), id];
  if (state === "succeeded") quietly(refresh()); // It may have started a sequel.
  if (state === "failed") return;
  setTimeout(() => {
    justEnded.value = justEnded.peek().filter((other) => other !== id);
  }, LINGER_MS);
}

export const command = (verb: "cancel" | "retry", id: number) =>
  attempt(async () => track(await call(api.POST(`/api/jobs/{id}/${verb}/`, byId(id)))));

/** Resolves when the job has ended, however it ended. */
export function ending(job: Job): Promise<Job> {
  track(job);
  return new Promise((resolve) => {
    effect(function (this: { dispose(): void }) {
      const latest = jobs.value[job.id];
      if (latest && !isActive(latest)) {
        resolve(latest);
        this.dispose();
      }
    });
  });
}

/** What the server gave at once or, if there was too much to do, what its job comes to. */
export async function resultOf<T extends object>(answer: T | Job): Promise<T> {
  if (!("state" in answer)) return answer;
  const { id, state, error } = await ending(answer);
  if (state !== "succeeded") throw new Error(error || t("It was cancelled, and nothing changed."));
  return (await call(api.GET("/api/jobs/{id}/", byId(id)))).result as T;
}

/** Save the file that a job makes, once it is there. */
export function downloadAfter(job: Job): void {
  void ending(job).then(({ download }) => {
    if (download)
      Object.assign(document.createElement("a"), { href: download, download: "" }).click();
  });
}

export function followJobs(): void {
  connect();
  quietly(refresh());
  // Some proxies do not pass WebSockets on. Jobs then still move, only less smoothly.
  setInterval(() => Object.values(jobs.peek()).some(isActive) && quietly(refresh()), POLL_MS);
}

function connect(): void {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/jobs/`);
  socket.onopen = () => quietly(refresh(), loadLayers(), loadCollections(), loadLibrary());
  socket.onmessage = (event) => track(JSON.parse(event.data));
  socket.onclose = () => setTimeout(connect, RECONNECT_MS);
}

async function refresh(): Promise<void> {
  const { results } = await call(api.GET("/api/jobs/", { params: { query: { limit: RECENT } } }));
  results.forEach(track);
}

/** For requests in the background, which the next connection or poll makes again. */
function quietly(...requests: Promise<unknown>[]): void {
  void Promise.allSettled(requests);
}
