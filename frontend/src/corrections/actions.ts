/** Correcting, altering and undoing. Each gives its change once the map's layers are up to date. */

import { api, type Building, byId, call, type Job, type Layer, type Schemas } from "../api/client";
import { resultOf } from "../state/jobs";
import { loadLayers } from "../state/layers";

export type Change = Schemas["Change"];
export type Correctable = Schemas["FieldEnum"];

// A colleague may have corrected something while this window was out of sight.
addEventListener("focus", () => void Promise.allSettled([loadLayers()]));

export const correctBuilding = (id: number, body: Schemas["BuildingCorrectionRequest"]) =>
  made(call(api.POST("/api/buildings/{id}/correct/", { ...byId(id), body })));

export const correctSelection = (layer: Layer, body: Schemas["SelectionCorrectionRequest"]) =>
  made(call(api.POST("/api/layers/{id}/correct/", { ...byId(layer.id), body })));

export function alterBuilding({ id, layer }: Building, step: Schemas["StepEnum"], note = "") {
  const body = { step, buildings: [id], note };
  return made(call(api.POST("/api/layers/{id}/alter/", { ...byId(layer), body })));
}

export const undo = ({ id }: Change, buildings?: number[]) =>
  made(call(api.POST("/api/changes/{id}/undo/", { ...byId(id), body: { buildings } })));

/** An edition that changed only roads and the like counts as one. */
export const canUndo = (change: Change) =>
  ["corrected", "altered", "edition"].includes(change.action) &&
  change.undone_count < (change.building_count || 1);

async function made(request: Promise<Change | Job>): Promise<Change> {
  try {
    return await resultOf(await request);
  } finally {
    // Also after a refusal, which often means that the page was out of date.
    await Promise.allSettled([loadLayers()]);
  }
}
