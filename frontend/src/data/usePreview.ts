import { useState } from "preact/hooks";
import { api, byId, call, type Job, type Preview, type Schemas } from "../api/client";
import { upload } from "../api/upload";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { ending } from "../state/jobs";

export type ReadOptions = Schemas["ReadOptionsRequest"];
export type Contents = Preview["holds"];

interface Reading {
  uploadId?: string;
  /** What is under way, until there is a preview or an error. */
  waitingFor?: { label: string; done?: number };
  preview?: Preview;
  error?: string;
  question?: Job["question"];
}

/** Upload a file, and preview it again whenever the options change. Without `holds`, it is guessed. */
export function usePreview(file: File, options: ReadOptions, holds?: Contents): Reading {
  const { id: uploadId, ...stored } = useUpload(file);

  const read = useAnswer([uploadId, options, holds], async (signal): Promise<Reading> => {
    if (!uploadId) return {};
    const body = { upload: uploadId, options, holds };
    const started = await call(api.POST("/api/previews/", { body }));
    const { id, state, error, question } = await endingUnlessAborted(started, signal);
    if (state !== "succeeded") return { error: error || t("The preview was cancelled."), question };
    return { preview: await call(api.GET("/api/previews/{id}/", byId(id))) };
  });

  if (stored.waitingFor) return stored;
  if (read.loading) return { waitingFor: { label: t("Reading the file") } };
  return { uploadId, error: stored.error ?? read.error?.message, ...read.value };
}

/** A file that one dialog hands to another is not sent again. */
const sentFiles = new WeakMap<File, string>();

export function useUpload(file: File) {
  const [sent, setSent] = useState(0);
  const { value, loading, error } = useAnswer(file.name, async (signal) => {
    const id = sentFiles.get(file) ?? (await upload(file, { onProgress: setSent, signal }));
    sentFiles.set(file, id);
    return id;
  });
  const waitingFor = loading ? { label: t("Uploading"), done: sent / file.size } : undefined;
  return { id: value, waitingFor, error: error?.message };
}

/** A preview that nobody waits for any more is cancelled. */
export async function endingUnlessAborted(job: Job, signal: AbortSignal): Promise<Job> {
  const cancel = () => void api.POST("/api/jobs/{id}/cancel/", byId(job.id));
  signal.addEventListener("abort", cancel);
  const ended = await ending(job);
  signal.removeEventListener("abort", cancel);
  return ended;
}
