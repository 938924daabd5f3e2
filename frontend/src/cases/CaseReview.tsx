/** The queue of a comparison's cases. */

import { ArrowLeft } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { config } from "../config";
import { t } from "../i18n";
import type { Canvas } from "../map/canvas";
import type { Footprint } from "../map/Outline";
import { Desk } from "../review/Desk";
import type { Command } from "../review/Keys";
import { useQueue } from "../review/useQueue";
import { Link } from "../shell/Link";
import { imageryWithId } from "../state/collections";
import { update } from "../state/route";
import { decideCase, undoBatch } from "./actions";
import { CaseMap, type Sight } from "./CaseMap";
import { CasePanel } from "./CasePanel";
import { DecideAll, lastBatch } from "./DecideAll";
import { Editor } from "./Editor";
import { Filters } from "./Filters";
import { Finished } from "./Finished";
import { loadImagery } from "./framing";
import { caseId, filter, order, overviewAddress, state, useCases } from "./state";
import {
  type CaseDetail,
  type Comparison,
  describeOffset,
  EFFECTS,
  type Effect,
  outcomeOf,
  type Ready,
  type Ruling,
} from "./words";

/** The server keeps these from colleagues, so the fewer the better. */
const OPEN_CASES_AT_ONCE = 5;
const DECIDED_CASES_AT_ONCE = 200;
const NOT_FOUND = 404;

/** What the reviewer has added to a case, to be saved with the decision. */
interface Draft {
  note: string;
  outline?: Footprint;
  isEditing?: boolean;
}

export function CaseReview({ comparison }: { comparison: Ready }) {
  const [canvas, setCanvas] = useState<Canvas>();
  const [sight, setSight] = useState<Sight>({ outlines: true, linedUp: true, earlier: true });
  const [drafts, setDrafts] = useState<Record<number, Draft>>({});
  const noteField = useRef<HTMLInputElement>(null);
  const line = useLine(comparison, canvas);
  const left = useCases(comparison, 1).value?.count;
  const { shown } = line;
  useEffect(() => shown && update({ case: shown.id }), [shown?.id]);
  useEffect(() => {
    if (!line.isEmpty) return;
    update({ case: null });
    canvas?.fit(comparison.findings.bounds);
  }, [line.isEmpty]);

  const draft = (shown && drafts[shown.id]) ?? { note: "" };
  const amend = (changes: Partial<Draft>) =>
    shown && setDrafts({ ...drafts, [shown.id]: { ...draft, ...changes } });
  const drawn = draft.outline ?? (shown?.decision?.outline as Footprint | null) ?? undefined;
  const proposed = drawn ?? (shown?.proposed as Footprint | null) ?? undefined;
  // A decision that turns up in another queue is a colleague's: no key may replace it in passing.
  const isClosed =
    !config.user.canEdit ||
    !shown ||
    shown.state === "accepted" ||
    !["open", state.value].includes(shown.state);
  const [usual, ...others] = effectsOf(shown, Boolean(drawn));

  const decide = (ruling: Ruling) => () =>
    line.answer(async (current) => {
      // The warning that the register has changed here is on show, so the reviewer knows.
      const despite_change = Boolean(current.outdated);
      const body = { ...ruling, note: draft.note, outline: drawn && { ...drawn }, despite_change };
      const batch = await decideCase(current, body);
      return {
        words: outcomeOf(ruling),
        undo: () => undoBatch(batch.id),
      };
    });
  const answer = (key: string, label: Command["label"], ruling: Ruling): Command => ({
    key,
    label,
    run: decide(ruling),
    disabled: isClosed,
  });
  const tool = (key: string, label: string, run: () => void): Command => ({
    key,
    label,
    run,
    anyTime: true,
    disabled: isClosed,
  });
  const toggle = (key: string, label: string, name: keyof Sight): Command => ({
    key,
    label,
    run: () => setSight({ ...sight, [name]: !sight[name] }),
    anyTime: true,
    pressed: sight[name],
  });
  const acceptance = (
    <span class="two-lines">
      {shown?.outdated ? t("Accept anyway") : t("Accept")}{" "}
      <small>{usual && EFFECTS[usual].order}</small>
    </span>
  );

  return (
    <Desk
      line={line}
      left={left}
      skipLabel={shown?.decision ? t("Next") : undefined}
      interlude={
        canvas &&
        shown &&
        draft.isEditing && (
          <Editor
            key={shown.id}
            canvas={canvas}
            outline={proposed ?? (shown.current as Footprint | null) ?? undefined}
            neighbours={shown.neighbours.map(({ geometry }) => geometry as Footprint)}
            onDone={(outline) => amend({ outline, isEditing: false })}
            onCancel={() => amend({ isEditing: false })}
          />
        )
      }
      choices={
        <>
          <section>
            <Link class="back" href={overviewAddress()}>
              <ArrowLeft size={16} aria-hidden />
              {t("Overview")}
            </Link>
            <h2>{comparison.name}</h2>
          </section>
          <Filters comparison={comparison} />
        </>
      }
      next={<DecideAll comparison={comparison} matching={left} />}
      map={
        <CaseMap
          comparison={comparison}
          shown={shown}
          proposed={draft.isEditing ? undefined : proposed}
          sight={draft.isEditing ? { ...sight, outlines: true, linedUp: true } : sight}
          canvas={canvas}
          onReady={setCanvas}
        />
      }
      answers={[
        { ...answer("A", acceptance, { verdict: "accepted", effect: usual }), isMain: true },
        answer("R", t("Reject"), { verdict: "rejected" }),
        answer("V", t("Site visit"), { verdict: "visit" }),
      ]}
      finerAnswers={others.map((effect) =>
        answer(EFFECTS[effect].key, EFFECTS[effect].order, { verdict: "accepted", effect }),
      )}
      tools={[
        tool("E", t("Edit outline"), () => amend({ isEditing: true })),
        tool("N", t("Note"), () => noteField.current?.focus()),
        toggle("H", t("Outlines"), "outlines"),
        ...(shown && describeOffset(shown) ? [toggle("L", t("Line up"), "linedUp")] : []),
        ...(imageryWithId(shown?.earlier_collection) ? [toggle("B", t("Before"), "earlier")] : []),
      ]}
    >
      {shown && (
        <CasePanel
          key={shown.id}
          comparison={comparison}
          shown={shown}
          isLinedUp={sight.linedUp}
          note={
            isClosed
              ? undefined
              : { field: noteField, text: draft.note, onChange: (note) => amend({ note }) }
          }
          onDropOutline={draft.outline && (() => amend({ outline: undefined }))}
          onReopened={line.retry}
        />
      )}
      {line.isEmpty && <Finished comparison={comparison} matching={left} />}
    </Desk>
  );
}

/** What accepting can do, the usual first. Whoever draws an outline means it to be used. */
function effectsOf(shown: CaseDetail | undefined, isDrawn: boolean): Effect[] {
  if (!shown || shown.state === "accepted") return [];
  const outlining = shown.change === "new" ? "create" : "reshape";
  if (isDrawn) return [...new Set<Effect>([outlining, ...shown.effects])];
  return shown.effects.filter((effect) => shown.proposed || effect !== outlining);
}

function useLine(comparison: Comparison, canvas?: Canvas) {
  const selection = filter.value;
  const path = { id: comparison.id };
  // A viewer only leafs through open cases, and keeps none from the reviewers.
  const isOpen = state.value === "open" && config.user.canEdit;
  return useQueue({
    name: isOpen ? `cases ${comparison.id} ${comparison.created}` : undefined,
    scope: [selection, order.value, lastBatch.value],
    first: Number(caseId.peek()) || undefined,
    async list(skip) {
      if (isOpen) {
        const body = { selection, order: order.value, limit: OPEN_CASES_AT_ONCE, skip };
        const held = await call(
          api.POST("/api/comparisons/{id}/next/", { params: { path }, body }),
        );
        return { ids: held.map(({ id }) => id) };
      }
      const query = {
        ...selection,
        order: order.value,
        limit: DECIDED_CASES_AT_ONCE + skip.length,
      };
      const page = await call(api.GET("/api/comparisons/{id}/cases/", { params: { path, query } }));
      return { ids: page.results.map(({ id }) => id) };
    },
    async load(id) {
      const found = await call(api.GET("/api/cases/{id}/", byId(id))).catch((error) => {
        if (error.cause !== NOT_FOUND) throw error;
      });
      if (found?.comparison !== comparison.id) return null;
      // The case in the address is shown however it stands, and so with a colleague's decision.
      const isWanted = found.state === state.peek() || String(id) === caseId.peek();
      if (!isWanted) return null;
      if (canvas) await loadImagery(canvas.map, comparison, found);
      return found;
    },
  });
}
