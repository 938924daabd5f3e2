/** One decision for every case that passes the filter. */

import { signal } from "@preact/signals";
import { ListChecks, Undo2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { useAction } from "../corrections/useAction";
import { count, listed } from "../format";
import { t, tn } from "../i18n";
import { Button, Choice, Problem, Tabs, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { type Batch, decideAll, undoBatch } from "./actions";
import { filter, kinds, state } from "./state";
import { type Comparison, EFFECTS, type Effect, KINDS, type Ruling, STATES } from "./words";

const VERBS: Record<Ruling["verdict"], string> = {
  accepted: t("Accept"),
  rejected: t("Reject"),
  visit: t("Visit"),
};
const ORDERS: Record<Ruling["verdict"], (cases?: number) => string> = {
  accepted: (cases) =>
    cases === undefined
      ? t("Accept cases")
      : tn("Accept {count} case", "Accept {count} cases", cases),
  rejected: (cases) =>
    cases === undefined
      ? t("Reject cases")
      : tn("Reject {count} case", "Reject {count} cases", cases),
  visit: (cases) =>
    cases === undefined ? t("Visit cases") : tn("Visit {count} case", "Visit {count} cases", cases),
};
const USUAL_EFFECTS = t(
  "New buildings are added, demolished ones are retired, and the rest are flagged for survey.",
);

export const lastBatch = signal<Batch & { comparison: number; verdict: Ruling["verdict"] }>();

interface Props {
  comparison: Comparison;
  matching?: number;
  children?: ComponentChildren;
}

export function DecideAll({ comparison, matching, children }: Props) {
  const [isOpen, setOpen] = useState(false);
  const { run, busy, error } = useAction();
  const last = lastBatch.value?.comparison === comparison.id ? lastBatch.value : undefined;
  async function undo({ id }: Batch) {
    await undoBatch(id);
    lastBatch.value = undefined;
  }
  return (
    <section class="case-actions for-editors">
      <Button
        icon={ListChecks}
        disabled={!matching || state.value === "accepted"}
        onClick={() => setOpen(true)}
      >
        {matching
          ? t("Decide {count} at once", { count: count(matching) })
          : t("Decide all at once")}
      </Button>
      {last && (
        <div class="last-change">
          <p>
            {tn("{state}: {count} case", "{state}: {count} cases", last.count, {
              state: STATES[last.verdict],
            })}
          </p>
          <Button class="undo" icon={Undo2} disabled={busy} onClick={() => run(() => undo(last))}>
            {t("Undo for {count}", { count: count(last.count) })}
          </Button>
          <Problem>{error}</Problem>
        </div>
      )}
      {children}
      {isOpen && <DecideAllDialog comparison={comparison} onClose={() => setOpen(false)} />}
    </section>
  );
}

function DecideAllDialog({ comparison, onClose }: { comparison: Comparison; onClose(): void }) {
  const [verdict, setVerdict] = useState<Ruling["verdict"]>("accepted");
  const [effect, setEffect] = useState("");
  const [note, setNote] = useState("");
  const accepts = verdict === "accepted";
  const order = {
    verdict,
    effect: (accepts && (effect as Effect)) || undefined,
    selection: filter.value,
  };
  const { value, loading, error } = useAnswer([order, comparison.revision], (signal) => {
    const request = { ...byId(comparison.id), body: order, signal };
    return call(api.POST("/api/comparisons/{id}/decide/count/", request));
  });
  const reach = loading ? undefined : value;

  async function run() {
    const batch = await decideAll(comparison, { ...order, note, expected: reach?.count });
    lastBatch.value = { ...batch, comparison: comparison.id, verdict };
  }
  const label = ORDERS[verdict](reach?.count);
  const covered = kinds.value.map((kind) => KINDS[kind].label.toLocaleLowerCase());
  return (
    <Dialog
      title={t("Decide the filtered cases at once")}
      onClose={onClose}
      action={{ label, run, disabled: !reach?.count }}
    >
      <p>
        {t(
          "This covers the {kinds} cases that pass your filters, whether or not you have seen them. You can undo it.",
          { kinds: listed(covered) },
        )}
      </p>
      <Tabs
        label={t("Decision")}
        value={verdict}
        options={Object.entries(VERBS).map(([value, label]) => ({ value, label }))}
        onChange={(chosen) => setVerdict(chosen as Ruling["verdict"])}
      />
      {accepts && (
        <Choice
          label={t("In the register")}
          hint={effect ? undefined : USUAL_EFFECTS}
          value={effect}
          options={[
            { value: "", label: t("What is usual for each case") },
            ...Object.entries(EFFECTS).map(([value, { order }]) => ({ value, label: order })),
          ]}
          onChange={setEffect}
        />
      )}
      <Text label={t("Note")} value={note} onChange={setNote} />
      {reach && reach.skipped > 0 && (
        <p class="caution">
          {tn(
            "{count} more case will be left undecided: the register has changed there since, or this cannot be done to them.",
            "{count} more cases will be left undecided: the register has changed there since, or this cannot be done to them.",
            reach.skipped,
          )}
        </p>
      )}
      <Problem>{error?.message}</Problem>
    </Dialog>
  );
}
