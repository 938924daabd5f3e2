/** A line of cases to decide, whatever they are: it fills itself, loads ahead, skips and undoes. */

import { useEffect, useRef, useState } from "preact/hooks";
import { Unreachable } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { useAction } from "../corrections/useAction";

/** The case on show and the next. A new list goes behind them, so neither changes under a key. */
const HELD = 2;
const MOST_SKIPS_KEPT = 900;

interface Source<Case, Listing> {
  /** Names the queue, for this browser to remember what was skipped in it. */
  name?: string;
  /** The list is fetched again when this changes. */
  version?: unknown;
  /** The line is begun afresh when this changes. */
  scope?: unknown;
  /** A case to show before the listed ones. */
  first?: number;
  /** The next cases, some of which must not be among the skipped ones. */
  list(skipped: number[]): Promise<Listing & { ids: number[] }>;
  /** Null if someone has decided it since it was listed. */
  load(id: number): Promise<Case | null>;
}

export type Line = Omit<ReturnType<typeof useQueue>, "answer">;

interface Answer {
  words: string;
  undo(): Promise<unknown>;
}

/** A case that was answered, or else skipped. */
interface Step {
  id: number;
  answer?: Answer;
}

export function useQueue<Case extends { id: number }, Listing>(source: Source<Case, Listing>) {
  const [line, setLine] = useState(source.first ? [source.first] : []);
  const [steps, setSteps] = useState<Step[]>([]);
  const [skipped, setSkipped] = useSkipped(source.name);
  const [round, setRound] = useState(0);
  const [listedFor, setListedFor] = useState("");
  const scope = JSON.stringify(source.scope);
  const asked = `${scope} ${round}`;
  const { run, busy, error } = useAction();
  const answered = steps.filter(({ answer }) => answer).length;

  const listed = useAnswer([source.version, asked], async () => ({
    ...(await source.list(skipped)),
    answered,
    asked,
  }));
  // The steps of an earlier scope can still be undone, but their cases may belong in this one.
  const start = useRef({ scope, steps: 0 });
  if (start.current.scope !== scope) {
    start.current = { scope, steps: steps.length };
    setLine([]);
  }
  useEffect(() => {
    if (!listed.value) return;
    const passed = new Set([...skipped, ...steps.slice(start.current.steps).map(({ id }) => id)]);
    const fresh = listed.value.ids.filter((id) => !passed.has(id));
    setLine((line) => [...new Set([...line.slice(0, HELD), ...fresh])]);
    setListedFor(listed.value.asked);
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
  const isEmpty = line.length === 0 && listedFor === asked;
  // The last case stays for the instant that the next one takes, so nothing flickers.
  const shown = useRef<Case>(undefined);
  shown.current = isEmpty ? undefined : (current ?? shown.current);
  return {
    current: current ?? undefined,
    shown: shown.current,
    listing: listed.value,
    isEmpty,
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
    answer: (decide: (current: Case) => Promise<Answer>) =>
      current &&
      run(() =>
        decide(current).then(
          (answer) => pass({ id: current.id, answer }),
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
        await step.answer?.undo().catch((failure) => {
          if (!(failure instanceof Unreachable)) setSteps(steps.slice(0, -1));
          throw failure;
        });
        setSteps(steps.slice(0, -1));
        setSkipped(skipped.filter((id) => id !== step.id));
        setLine((line) => [...new Set([step.id, ...line])]);
      }),
    bringBackSkipped() {
      setSkipped([]);
      setSteps(steps.filter(({ answer }) => answer));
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

/** A queue with no name forgets them when the page is left. */
function useSkipped(name?: string): [number[], (ids: number[]) => void] {
  const [lists, setLists] = useState<Record<string, number[]>>({});
  const key = `skipped ${name}`;
  function keep(ids: number[]) {
    const latest = ids.slice(-MOST_SKIPS_KEPT);
    if (name) localStorage.setItem(key, JSON.stringify(latest));
    setLists({ ...lists, [key]: latest });
  }
  return [lists[key] ?? JSON.parse(localStorage.getItem(key) ?? "[]"), keep];
}
