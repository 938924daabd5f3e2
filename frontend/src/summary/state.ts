/** The part of the address that the summary keeps, and the edits that change a summary. */

import { api, byId, call, type Schemas } from "../api/client";
import { loadLayers } from "../state/layers";
import { parameter } from "../state/route";

export const districtId = parameter("district");
/** As the district: the buildings that lie in none. */
export const OUTSIDE = "outside";

export const summaryOf = (layer: number, district?: number) =>
  `/summary/?layer=${layer}${district ? `&district=${district}` : ""}`;

export async function editDistrict(id: number, body: Schemas["PatchedDistrictRequest"]) {
  await call(api.PATCH("/api/districts/{id}/", { ...byId(id), body }));
  await loadLayers();
}
