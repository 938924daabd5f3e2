/** What the pages call each change, state and effect, and the colours that go with them. */

import type { Schemas } from "../api/client";
import { direction, metres } from "../format";
import { t } from "../i18n";

export type Case = Schemas["Case"];
export type CaseDetail = Schemas["CaseDetail"];
export type Comparison = Schemas["Comparison"];
export type Findings = NonNullable<Comparison["findings"]>;
export type Ready = Comparison & { findings: Findings };
export type Kind = Case["change"];
export type State = Case["state"];
export type Effect = CaseDetail["effects"][number];
export type Ruling = Pick<Schemas["SingleVerdictRequest"], "verdict" | "effect">;

export const isReady = (comparison: Comparison): comparison is Ready =>
  Boolean(comparison.findings);

/** Okabe and Ito's colours. Each kind also has its sign, so colour is never the only clue. */
export const KINDS: Record<Kind, { label: string; sign: string; colour: string }> = {
  new: { label: t("New"), sign: "+", colour: "#009e73" },
  demolished: { label: t("Demolished"), sign: "−", colour: "#d55e00" },
  modified: { label: t("Modified"), sign: "±", colour: "#0072b2" },
  ambiguous: { label: t("Ambiguous"), sign: "?", colour: "#b8568c" },
};
export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export const STATES: Record<State, string> = {
  open: t("To review"),
  visit: t("Site visit"),
  accepted: t("Accepted"),
  rejected: t("Rejected"),
};
export const ALL_STATES = Object.keys(STATES) as [State, ...State[]];

export const EFFECTS: Record<Effect, { key: string; order: string; done: string }> = {
  create: { key: "C", order: t("Add the building"), done: t("added to the register") },
  reshape: { key: "O", order: t("Use the proposed outline"), done: t("reshaped") },
  demolish: { key: "D", order: t("Retire as demolished"), done: t("retired as demolished") },
  wrong_entry: {
    key: "W",
    order: t("Retire as a wrong entry"),
    done: t("retired as a wrong entry"),
  },
  survey: { key: "F", order: t("Flag for survey"), done: t("flagged for survey") },
  nothing: { key: "K", order: t("Keep the register as it is"), done: t("with no change") },
};

export const outcomeOf = ({ verdict, effect }: { verdict: State; effect?: string }) =>
  effect ? `${STATES[verdict]}, ${EFFECTS[effect as Effect].done}` : STATES[verdict];

export const titleOf = ({ address, source_id }: Case) =>
  address || (source_id ? t("Building {id}", { id: source_id }) : t("Not in the register"));

/** Less than a pixel of most orthophotos. */
const NO_OFFSET_BELOW_M = 0.15;

export interface Offset {
  east_m: number;
  north_m: number;
}

export const lengthOf = ({ east_m, north_m }: Offset) => Math.hypot(east_m, north_m);

/** In degrees, clockwise from north. */
export const bearingOf = ({ east_m, north_m }: Offset) =>
  (Math.atan2(east_m, north_m) * 180) / Math.PI;

/** Such as "1.8 m north-east", or "" if there is none to speak of. */
export function describeOffset(offset: Offset): string {
  if (lengthOf(offset) < NO_OFFSET_BELOW_M) return "";
  return t("{distance} {direction}", {
    distance: metres(lengthOf(offset)),
    direction: direction(offset.east_m, offset.north_m),
  });
}
