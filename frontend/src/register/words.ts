/** What is done to the buildings of a register, in words. */

import type { Building } from "../api/client";
import { t, tn } from "../i18n";

export type Retirement = Exclude<Building["retired"], "">;

export const RETIREMENTS: Record<Retirement, string> = {
  demolished: t("Demolished"),
  wrong_entry: t("Removed as a wrong entry"),
  dropped: t("Not in the newer edition"),
  withdrawn: t("Withdrawn, as its creation was reverted"),
};

/** For each kind of edit, with a retirement named by its reason. */
export const DEEDS: Record<string, string> = {
  created: t("Added"),
  reshaped: t("Reshaped"),
  updated: t("Updated"),
  linked: t("Given an official id"),
  ...RETIREMENTS,
  restored: t("Restored"),
  flagged: t("Flagged for survey"),
  cleared: t("Survey flag cleared"),
};

const TALLIES: Record<string, (n: number) => string> = {
  created: (n) => tn("{count} added", "{count} added", n),
  reshaped: (n) => tn("{count} reshaped", "{count} reshaped", n),
  updated: (n) => tn("{count} updated", "{count} updated", n),
  linked: (n) => tn("{count} given an official id", "{count} given an official id", n),
  demolished: (n) => tn("{count} demolished", "{count} demolished", n),
  wrong_entry: (n) => tn("{count} removed as a wrong entry", "{count} removed as a wrong entry", n),
  dropped: (n) => tn("{count} not in the newer edition", "{count} not in the newer edition", n),
  withdrawn: (n) =>
    tn(
      "{count} withdrawn, as its creation was reverted",
      "{count} withdrawn, as its creation was reverted",
      n,
    ),
  restored: (n) => tn("{count} restored", "{count} restored", n),
  flagged: (n) => tn("{count} flagged for survey", "{count} flagged for survey", n),
  cleared: (n) => tn("{count} survey flag cleared", "{count} survey flag cleared", n),
};

/** From a change's count of each deed, such as “3 added, 1 demolished”. */
export const tally = (counts: Record<string, unknown>) =>
  Object.entries(TALLIES)
    .filter(([deed]) => counts[deed])
    .map(([deed, words]) => words(Number(counts[deed])))
    .join(", ");
