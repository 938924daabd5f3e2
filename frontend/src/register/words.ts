/** What is done to the buildings of a register, in words. */

import type { Building } from "../api/client";
import { count } from "../format";

export type Retirement = Exclude<Building["retired"], "">;

export const RETIREMENTS: Record<Retirement, string> = {
  demolished: "Demolished",
  wrong_entry: "Removed as a wrong entry",
  dropped: "Not in the newer edition",
  withdrawn: "Withdrawn, as its creation was reverted",
};

/** For each kind of edit, with a retirement named by its reason. */
export const DEEDS: Record<string, string> = {
  created: "Added",
  reshaped: "Reshaped",
  updated: "Updated",
  linked: "Given an official id",
  ...RETIREMENTS,
  restored: "Restored",
  flagged: "Flagged for survey",
  cleared: "Survey flag cleared",
};

/** From a change's count of each deed, such as “3 added, 1 demolished”. */
export const tally = (counts: Record<string, unknown>) =>
  Object.entries(DEEDS)
    .filter(([deed]) => counts[deed])
    .map(([deed, words]) => `${count(Number(counts[deed]))} ${words.toLowerCase()}`)
    .join(", ");
