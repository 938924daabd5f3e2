import { useState } from "preact/hooks";
import { api, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { ending, jobs } from "../state/jobs";
import { minConfidence } from "../state/layers";
import { alikeId, matchCount, outline, size } from "./question";

export type Found = Schemas["Lookalikes"];

/** The answer to the address's question, and the job that it is waiting for, if there is one. */
export function useLookalikes(layer: Layer) {
  const [attempt, setAttempt] = useState(0);
  const [jobId, setJobId] = useState(0);
  const body = {
    layer: layer.id,
    ...(alikeId.value ? { building: Number(alikeId.value) } : { outline: outline.value }),
    same_size: size.value === "same",
    count: Number(matchCount.value),
    min_confidence: minConfidence.value,
  };
  const answer = useAnswer([body, layer.building_count, attempt], async (signal) => {
    for (;;) {
      const reply = await call(api.POST("/api/lookalikes/", { body, signal }));
      if ("matches" in reply) return reply;
      setJobId(reply.id);
      const { state, error } = await ending(reply);
      setJobId(0);
      if (state !== "succeeded") throw new Error(error || t("The search was cancelled."));
    }
  });
  return { ...answer, job: jobs.value[jobId], retry: () => setAttempt(attempt + 1) };
}
