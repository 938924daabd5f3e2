/** What an edition does to buildings, in words and colours. */

import type { Schemas } from "../api/client";
import { t } from "../i18n";

export type Edition = Schemas["Edition"];
export type Difference = Schemas["Difference"];
export type Fate = Schemas["Fate"];
type Ours = Schemas["Ours"];
export type Covers = Edition["summary"]["covers"];
/** What the list and the map can be narrowed to. */
export type Group = Fate | Ours;

export const FATES: Record<Fate, { label: string; colour: string }> = {
  added: { label: t("Added"), colour: "#0072b2" },
  removed: { label: t("Removed"), colour: "#d55e00" },
  reshaped: { label: t("Reshaped"), colour: "#e6b800" },
  updated: { label: t("New attributes"), colour: "#56b4e9" },
  linked: { label: t("Linked"), colour: "#009e73" },
  uncovered: { label: t("Not covered"), colour: "#59636b" },
  untouched: { label: t("Untouched"), colour: "#b9c1c6" },
};
export const CHANGES: Fate[] = ["added", "removed", "reshaped", "updated", "linked"];

export const OURS: Record<Ours, { label: string; note: string }> = {
  kept: { label: t("Yours kept"), note: t("Your change stays.") },
  overruled: { label: t("Yours overruled"), note: t("The edition overrules your change.") },
};

export const OUR_COLUMNS: Record<string, string> = {
  source_id: t("Id"),
  recorded_use: t("Recorded use"),
  corrected_use: t("Corrected use"),
  corrected_type: t("Corrected type"),
  corrected_shape: t("Corrected shape"),
};

export const COVERS: Record<Covers, string> = {
  whole: t("Retire them all: it is the whole register"),
  area: t("Retire only those on the ground that it covers"),
  selection: t("Keep them all: it is a selection"),
};

const isOurs = (group: Group): group is Ours => group in OURS;

export function filterOf(group?: Group): { fate?: Fate[]; ours?: Ours } {
  if (!group) return { fate: CHANGES };
  return isOurs(group) ? { ours: group } : { fate: [group] };
}

export const lookOf = ({ fate }: Difference) =>
  fate ? FATES[fate] : { ...FATES.uncovered, label: t("Stays retired") };
