/** What the pages call each change, state and effect, and the colours that go with them. */

import type { Schemas } from "../api/client";
import { count, measure } from "../format";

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
  new: { label: "New", sign: "+", colour: "#009e73" },
  demolished: { label: "Demolished", sign: "−", colour: "#d55e00" },
  modified: { label: "Modified", sign: "±", colour: "#0072b2" },
  ambiguous: { label: "Ambiguous", sign: "?", colour: "#b8568c" },
};
export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export const STATES: Record<State, string> = {
  open: "To review",
  visit: "Site visit",
  accepted: "Accepted",
  rejected: "Rejected",
};
export const ALL_STATES = Object.keys(STATES) as [State, ...State[]];

export const EFFECTS: Record<Effect, { key: string; order: string; done: string }> = {
  create: { key: "C", order: "Add the building", done: "added to the register" },
  reshape: { key: "O", order: "Use the proposed outline", done: "reshaped" },
  demolish: { key: "D", order: "Retire as demolished", done: "retired as demolished" },
  wrong_entry: { key: "W", order: "Retire as a wrong entry", done: "retired as a wrong entry" },
  survey: { key: "F", order: "Flag for survey", done: "flagged for survey" },
  nothing: { key: "K", order: "Keep the register as it is", done: "with no change" },
};

export const outcomeOf = ({ verdict, effect }: { verdict: State; effect?: string }) =>
  effect ? `${STATES[verdict]}, ${EFFECTS[effect as Effect].done}` : STATES[verdict];

export const squareMetres = (value: number) => `${count(value)}\u00a0m²`;

export const metres = (value: number) => `${measure(value)}\u00a0m`;

export const titleOf = ({ address, source_id }: Case) =>
  address || (source_id ? `Building ${source_id}` : "Not in the register");

/** Less than a pixel of most orthophotos. */
const NO_OFFSET_BELOW_M = 0.15;
const COMPASS = "north north-east east south-east south south-west west north-west".split(" ");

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
  return `${metres(lengthOf(offset))} ${COMPASS.at(Math.round(bearingOf(offset) / 45))}`;
}
