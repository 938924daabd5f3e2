import { api, byId, call, type Job, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { endingUnlessAborted } from "../data/usePreview";
import { t } from "../i18n";
import type { Edition } from "./words";

export type Order = Omit<Schemas["EditionOrderRequest"], "layer" | "upload">;

interface Comparison {
  edition?: Edition;
  error?: string;
  question?: Job["question"];
}

/** Compare an upload with a layer, again whenever the order changes. */
export function useEdition(layer: number, upload: string | undefined, order: Order) {
  const answer = useAnswer([layer, upload, order], async (signal): Promise<Comparison> => {
    if (!upload) return {};
    const started = await call(api.POST("/api/editions/", { body: { ...order, layer, upload } }));
    const { id, state, error, question } = await endingUnlessAborted(started, signal);
    if (state !== "succeeded") return { error: error || t("The preview was cancelled."), question };
    const { result } = await call(api.GET("/api/jobs/{id}/", byId(id)));
    const made = byId((result as { edition: number }).edition);
    return { edition: await call(api.GET("/api/editions/{id}/", made)) };
  });
  return { loading: answer.loading, error: answer.error?.message, ...answer.value };
}

export function differencesOf({ id }: Edition, query: object, signal: AbortSignal) {
  return call(
    api.GET("/api/editions/{id}/differences/", { params: { path: { id }, query }, signal }),
  );
}
