/** Deciding and undoing. Each refreshes the page, also when it is refused. */

import { api, byId, call, type Schemas } from "../api/client";
import { resultOf } from "../state/jobs";
import { refresh } from "./state";
import type { Case, Comparison } from "./words";

export type Batch = Schemas["Batch"];

export const decideCase = ({ id, decision }: Case, body: Schemas["SingleVerdictRequest"]) =>
  call(
    api.POST("/api/cases/{id}/decide/", { ...byId(id), body: { ...body, replaces: decision?.id } }),
  ).finally(refresh);

export const decideAll = ({ id }: Comparison, body: Schemas["SelectionVerdictRequest"]) =>
  call(api.POST("/api/comparisons/{id}/decide/", { ...byId(id), body }))
    .then(resultOf<Batch>)
    .finally(refresh);

/** For one of its cases, or else for all. */
export const undoBatch = (batch: string, only?: number) =>
  call(api.POST("/api/batches/{id}/undo/", { ...byId(batch), body: { case: only } }))
    .then(resultOf<Batch>)
    .finally(refresh);
