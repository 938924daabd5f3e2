/** Correcting and undoing. Each gives its change once the map's layers are up to date. */

import { api, byId, call, type Job, type Layer, type Schemas } from "../api/client";
import { ending } from "../state/jobs";
import { loadLayers } from "../state/layers";

export type Change = Schemas["Change"];
export type Correctable = Schemas["FieldEnum"];

// A colleague may have corrected something while this window was out of sight.
addEventListener("focus", () => void Promise.allSettled([loadLayers()]));

export const correctBuilding = (id: number, body: Schemas["BuildingCorrectionRequest"]) =>
  made(call(api.POST("/api/buildings/{id}/correct/", { ...byId(id), body })));

export const correctSelection = (layer: Layer, body: Schemas["SelectionCorrectionRequest"]) =>
  made(call(api.POST("/api/layers/{id}/correct/", { ...byId(layer.id), body })));

export const undo = ({ id }: Change) => made(call(api.POST("/api/changes/{id}/undo/", byId(id))));

export const canUndo = (change: Change) =>
  change.action === "corrected" && change.undone_count < change.building_count;

async function made(request: Promise<Change | Job>): Promise<Change> {
  try {
    const answer = await request;
    if (!("state" in answer)) return answer;
    const { id, state, error } = await ending(answer);
    if (state !== "succeeded") throw new Error(error || "It was cancelled, and nothing changed.");
    return (await call(api.GET("/api/jobs/{id}/", byId(id)))).result as Change;
  } finally {
    // Also after a refusal, which often means that the page was out of date.
    await Promise.allSettled([loadLayers()]);
  }
}
