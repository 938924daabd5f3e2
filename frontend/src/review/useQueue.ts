/** A line of cases to decide, whatever they are: it fills itself, loads ahead, skips and undoes. */

import { useEffect, useRef, useState } from "preact/hooks";
import { Unreachable } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { type Change, undo } from "../corrections/actions";
import { useAction } from "../corrections/useAction";

const LISTED_AT_ONCE = 25;
/** The case on show and the next. A new list goes behind them, so neither changes under a key. */
const HELD = 2;
const MOST_SKIPS_KEPT = 900;

interface Source<Case, Listing> {
  /** Names the queue, for this browser to remember what was skipped in it. */
  name: string;
  /** The list is fetched again when this changes. */
  version: unknown;
  list(limit: number): Promise<Listing & { ids: number[] }>;
  /** Null if someone has decided it since it was listed. */
  load(id: number): Promise<Case | null>;
}

export type Line = Omit<ReturnType<typeof useQueue>, "answer">;

/** A case that was decided by a change, or else skipped. */
interface Step {
  id: number;
  change?: Change;
}

export function useQueue<Case extends { id: number }, Listing>(source: Source<Case, Listing>) {
  const [line, setLine] = useState<number[]>([]);
  const [steps, setSteps] = useState<Step[]>([]);
  const [skipped, setSkipped] = useSkipped(source.name);
  const [round, setRound] = useState(0);
  const [listedRound, setListedRound] = useState(-1);
  const { run, busy, error } = useAction();
  const answered = steps.filter(({ change }) => change).length;

  const listed = useAnswer([source.version, round], async () => ({
    ...(await source.list(LISTED_AT_ONCE + skipped.length)),
    answered,
  }));
  useEffect(() => {
    if (!listed.value) return;
    const passed = new Set([...skipped, ...steps.map(({ id }) => id)]);
    const fresh = listed.value.ids.filter((id) => !passed.has(id));
    setLine((line) => [...new Set([...line.slice(0, HELD), ...fresh])]);
    setListedRound(round);
  }, [listed.value]);

  const { current, failure, reload } = useCase(line, source.load);
  function advance() {
    setLine((line) => line.slice(1));
    if (line.length <= HELD + 1) setRound((round) => round + 1);
  }
  useEffect(() => void (current === null && advance()), [current, line[0]]);

  function pass(step: Step) {
    setSteps([...steps, step]);
    advance();
  }
  return {
    current: current ?? undefined,
    listing: listed.value,
    isEmpty: line.length === 0 && listedRound === round,
    answered,
    answeredSinceListed: answered - (listed.value?.answered ?? 0),
    last: steps.at(-1),
    skipped: skipped.length,
    busy,
    error,
    loadingError: listed.error ?? failure,
    retry() {
      reload();
      setRound(round + 1);
    },
    answer: (decide: (current: Case) => Promise<Change>) =>
      current &&
      run(() =>
        decide(current).then(
          (change) => pass({ id: current.id, change }),
          (refusal) => {
            reload();
            throw refusal;
          },
        ),
      ),
    skip() {
      if (!current) return;
      setSkipped([...skipped, current.id]);
      pass({ id: current.id });
    },
    undo: () =>
      run(async () => {
        const step = steps.at(-1);
        if (!step) return;
        // A refused undo would be refused again, and would bar the way to the steps before it.
        if (step.change) {
          await undo(step.change).catch((failure) => {
            if (!(failure instanceof Unreachable)) setSteps(steps.slice(0, -1));
            throw failure;
          });
        }
        setSteps(steps.slice(0, -1));
        setSkipped(skipped.filter((id) => id !== step.id));
        setLine((line) => [...new Set([step.id, ...line])]);
      }),
    bringBackSkipped() {
      setSkipped([]);
      setSteps(steps.filter(({ change }) => change));
      setRound(round + 1);
    },
  };
}

/** The first case of the line. The second loads meanwhile. */
function useCase<Case>([first, second]: number[], load: (id: number) => Promise<Case | null>) {
  const ahead = useRef<{ id: number; loading: Promise<Case | null> }>(undefined);
  const [attempt, setAttempt] = useState(0);
  const { value, error, loading } = useAnswer([first, attempt], async () => {
    const early = ahead.current;
    ahead.current = undefined;
    if (first === undefined) return undefined;
    return early?.id === first ? early.loading.catch(() => load(first)) : load(first);
  });
  useEffect(() => {
    if (second === undefined) return;
    ahead.current = { id: second, loading: load(second) };
    void Promise.allSettled([ahead.current.loading]);
  }, [second]);
  return {
    current: loading ? undefined : value,
    failure: error,
    reload: () => setAttempt((attempt) => attempt + 1),
  };
}

function useSkipped(name: string): [number[], (ids: number[]) => void] {
  const key = `skipped ${name}`;
  const [ids, setIds] = useState<number[]>(() => JSON.parse(localStorage.getItem(key) ?? "[]"));
  useEffect(() => localStorage.setItem(key, JSON.stringify(ids)), [ids]);
  return [ids, (next) => setIds(next.slice(-MOST_SKIPS_KEPT))];
}
