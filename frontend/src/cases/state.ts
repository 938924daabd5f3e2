/** The comparisons, and which of their cases the address asks for. */

import { computed, signal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { api, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { jobs } from "../state/jobs";
import { loadLayers } from "../state/layers";
import { addressWith, minPercent, oneOf, parameter, search } from "../state/route";
import { ALL_KINDS, ALL_STATES, type Case, type Comparison, isReady } from "./words";

export type Filter = Schemas["CaseSelectionRequest"];

export const comparisonId = parameter("comparison");
export const caseId = parameter("case");
export const view = oneOf("view", ["overview", "queue"]);
export const state = oneOf("state", ALL_STATES);
export const order = oneOf("sort", ["priority", "confidence", "size"]);
export const minSize = parameter("size");

const rawKinds = parameter("change");
export const kinds = computed(() => {
  const named = ALL_KINDS.filter((kind) => rawKinds.value.split(",").includes(kind));
  return named.length > 0 ? named : ALL_KINDS;
});

export const filter = computed<Filter>(() => ({
  change: kinds.value,
  state: [state.value],
  min_size_m2: Math.max(Number(minSize.value), 0) || undefined,
  min_confidence: minPercent.value ? minPercent.value / 100 : undefined,
  search: search.value.trim() || undefined,
}));

/** The changes to the address that take every filter off. */
export const UNFILTERED = { change: null, size: null, min: null, search: null, from: null };

export const addressOf = (comparison?: number) =>
  `/review/?queue=changes${comparison ? `&comparison=${comparison}` : ""}`;

export const overviewAddress = () => addressWith({ view: null, case: null });

/** The queue, starting at a case if one is given. */
export const queueAddress = (first?: Pick<Case, "id">) =>
  addressWith({ view: "queue", case: first?.id ?? null, from: null });

const round = signal(0);

/** Fetch the comparisons and the register's map again. */
export function refresh(): void {
  round.value++;
  void Promise.allSettled([loadLayers()]);
}

// A colleague may have decided cases while this window was out of sight.
addEventListener("focus", () => round.value++);

/** Newest first. The last list outlives a lost connection, and with it the work on show. */
export function useComparisons() {
  const known = useRef<Comparison[]>(undefined);
  const isWaiting = known.current && !known.current.every(isReady);
  const jobStates = isWaiting && Object.values(jobs.value).map(({ state }) => state);
  const { value, ...rest } = useAnswer([round.value, jobStates], async (signal) => {
    const params = { query: { limit: 1000, deleted: false } };
    return (await call(api.GET("/api/comparisons/", { params, signal }))).results;
  });
  known.current = value ?? known.current;
  return { all: known.current, ...rest };
}

/** How many of a comparison's cases have these values. */
export const tally = ({ tally }: Comparison, { change, state }: Partial<Case> = {}) =>
  tally
    .filter((row) => row.change === (change ?? row.change) && row.state === (state ?? row.state))
    .reduce((sum, row) => sum + row.count, 0);

/** A page of the cases that pass the filter, and their count. */
export function useCases({ id, revision }: Comparison, limit: number, offset = 0) {
  const query = { ...filter.value, order: order.value, limit, offset };
  return useAnswer([id, revision, query], (signal) =>
    call(api.GET("/api/comparisons/{id}/cases/", { params: { path: { id }, query }, signal })),
  );
}
