import { useState } from "preact/hooks";
import { api, byId, call, type Job, type Preview, type Schemas } from "../api/client";
import { upload } from "../api/upload";
import { useAnswer } from "../api/useAnswer";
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
  const [sent, setSent] = useState(0);
  const stored = useAnswer(file.name, (signal) => upload(file, { onProgress: setSent, signal }));
  const uploadId = stored.value;

  const read = useAnswer([uploadId, options, holds], async (signal): Promise<Reading> => {
    if (!uploadId) return {};
    const body = { upload: uploadId, options, holds };
    const started = await call(api.POST("/api/previews/", { body }));
    const cancel = () => void api.POST("/api/jobs/{id}/cancel/", byId(started.id));
    signal.addEventListener("abort", cancel);
    const { id, state, error, question } = await ending(started);
    signal.removeEventListener("abort", cancel);
    if (state !== "succeeded") return { error: error || "The preview was cancelled.", question };
    return { preview: await call(api.GET("/api/previews/{id}/", byId(id))) };
  });

  if (stored.loading) return { waitingFor: { label: "Uploading", done: sent / file.size } };
  if (read.loading) return { waitingFor: { label: "Reading the file" } };
  return { uploadId, error: (stored.error ?? read.error)?.message, ...read.value };
}
