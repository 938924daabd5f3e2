import { api, call, type Entry, type Query } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { fetchModel } from "../state/library";
import { buildingId, height, likeId, pictureView, queryId, ranking } from "../state/route";
import { ask, discard, whenRead } from "./queries";
import { classQuery } from "./topology";

const MATCHES_SHOWN = 48;

/** What the library is being searched by: a model, which may be a query's, or a query's picture. */
export interface Subject {
  model?: Entry;
  query?: Query;
}

/** The subject that the address names. */
export function useSubject() {
  const [like, building] = [Number(likeId.value), Number(buildingId.value)];
  const height_m = Number(height.value) || undefined;
  return useAnswer([like, building, height_m, queryId.value], async (signal): Promise<Subject> => {
    if (queryId.value) {
      const query = await whenRead(queryId.value, signal);
      return { query, model: query.models.find(({ id }) => id === like) ?? query.models[0] };
    }
    if (!building) return { model: await fetchModel(like, signal) };
    // The address can make this query again, so it need not outlive the page.
    const query = await ask({ building, height_m });
    signal.addEventListener("abort", () => discard(query.id));
    return { query, model: query.models[0] };
  });
}

export function useMatches({ model, query }: Subject) {
  const wanted = { ...classQuery(), by: ranking.value, limit: MATCHES_SHOWN };
  const view = pictureView.value;
  return useAnswer([model?.id, query?.id, wanted, view], (signal) => {
    if (model) {
      const params = { path: { id: model.id }, query: wanted };
      return call(api.GET("/api/library/{id}/matches/", { params, signal }));
    }
    const params = { path: { id: query?.id ?? "" }, query: { ...wanted, view } };
    return call(api.GET("/api/queries/{id}/matches/", { params, signal }));
  });
}
