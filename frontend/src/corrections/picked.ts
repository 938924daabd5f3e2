/** The buildings that were picked one by one, with Shift and a click. */

import { computed } from "@preact/signals";
import { buildingId, parameter, update } from "../state/route";

const listed = parameter("picked");

export const picked = computed(() =>
  listed.value
    .split(",")
    .map(Number)
    .filter((id) => Number.isInteger(id) && id > 0),
);

/** The first Shift-click adds to the building that is open, as in a GIS. */
export function togglePicked(id: number): void {
  const ids = new Set(picked.value);
  if (ids.size === 0 && Number(buildingId.value)) ids.add(Number(buildingId.value)).add(id);
  else if (!ids.delete(id)) ids.add(id);
  update({ picked: [...ids].join(), building: null });
}
