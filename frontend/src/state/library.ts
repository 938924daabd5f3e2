import { signal } from "@preact/signals";
import { api, byId, call, type Job, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";

/** How much the 3D library holds, or null until that has loaded. */
export const library = signal<Schemas["LibrarySummary"] | null>(null);
/** Rises whenever the library may have changed, so that what shows it asks again. */
export const libraryRevision = signal(0);
/** The job whose report is on show. */
export const reportedJob = signal<number | null>(null);

export function showReport(job: number | null): void {
  reportedJob.value = job;
}

export const addsModels = ({ kind }: Job) => kind === "add_models" || kind === "add_footprints";
export const hasReport = ({ kind, state }: Job) =>
  state === "succeeded" && (kind === "add_models" || kind === "fill_details");

let latestRequest = 0;

export async function loadLibrary(): Promise<void> {
  const request = ++latestRequest;
  const summary = await call(api.GET("/api/library/summary/"));
  if (request !== latestRequest) return;
  library.value = summary;
  libraryRevision.value++;
}

/** Like `call`, for a request that changes the library. */
export async function amend<T>(request: Parameters<typeof call<T>>[0]): Promise<T> {
  const answer = await call(request);
  await loadLibrary();
  return answer;
}

export const fetchModel = (id: number, signal?: AbortSignal) =>
  call(api.GET("/api/library/{id}/", { ...byId(id), signal })).catch((error) => {
    throw error.cause === 404
      ? new Error(t("There is no such model. It may have been deleted."))
      : error;
  });

export const useModel = (id: number) =>
  useAnswer([id, libraryRevision.value], (signal) => fetchModel(id, signal));
