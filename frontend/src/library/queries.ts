/** A query is what the library is searched by: files, a picture or a building. It is not kept. */

import { api, byId, call, type Query, type Schemas } from "../api/client";
import { upload } from "../api/upload";
import { pause } from "../api/useAnswer";
import { go, libraryAt } from "../state/route";

const POLL_MS = 120;

export const ask = (body: Schemas["NewQueryRequest"]) => call(api.POST("/api/queries/", { body }));

export const discard = (id: string) =>
  void api.DELETE("/api/queries/{id}/", byId(id)).catch(() => {});

/** The query, once a worker has read it. */
export async function whenRead(id: string, signal?: AbortSignal): Promise<Query> {
  for (;;) {
    const query = await call(api.GET("/api/queries/{id}/", { ...byId(id), signal }));
    if (query.state === "failed") throw new Error(query.error);
    if (query.state === "ready") return query;
    await pause(POLL_MS);
  }
}

export async function searchByPicture(picture: File, view = "top"): Promise<void> {
  const { id } = await ask({ uploads: [await upload(picture, {})] });
  go(libraryAt({ query: id, view }));
}
