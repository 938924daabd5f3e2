/** One decision for every case that passes the filter. */

import { signal } from "@preact/signals";
import { ListChecks, Undo2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api, byId, call } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { useAction } from "../corrections/useAction";
import { count, counted } from "../format";
import { Button, Choice, Problem, Tabs, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { type Batch, decideAll, undoBatch } from "./actions";
import { filter, kinds, state } from "./state";
import { type Comparison, EFFECTS, type Effect, type Ruling, STATES } from "./words";

const VERBS: Record<Ruling["verdict"], string> = {
  accepted: "Accept",
  rejected: "Reject",
  visit: "Visit",
};
const USUAL_EFFECTS =
  "New buildings are added, demolished ones are retired, and the rest are flagged for survey.";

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
        Decide {matching ? count(matching) : "all"} at once
      </Button>
      {last && (
        <div class="last-change">
          <p>
            {STATES[last.verdict]}: {counted(last.count, "case")}
          </p>
          <Button class="undo" icon={Undo2} disabled={busy} onClick={() => run(() => undo(last))}>
            Undo for {count(last.count)}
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
  const label = `${VERBS[verdict]} ${reach ? counted(reach.count, "case") : "cases"}`;
  return (
    <Dialog
      title="Decide the filtered cases at once"
      onClose={onClose}
      action={{ label, run, disabled: !reach?.count }}
    >
      <p>
        This covers the {new Intl.ListFormat("en-GB").format(kinds.value)} cases that pass your
        filters, whether or not you have seen them. You can undo it.
      </p>
      <Tabs
        label="Decision"
        value={verdict}
        options={Object.entries(VERBS).map(([value, label]) => ({ value, label }))}
        onChange={(chosen) => setVerdict(chosen as Ruling["verdict"])}
      />
      {accepts && (
        <Choice
          label="In the register"
          hint={effect ? undefined : USUAL_EFFECTS}
          value={effect}
          options={[
            { value: "", label: "What is usual for each case" },
            ...Object.entries(EFFECTS).map(([value, { order }]) => ({ value, label: order })),
          ]}
          onChange={setEffect}
        />
      )}
      <Text label="Note" value={note} onChange={setNote} />
      {reach && reach.skipped > 0 && (
        <p class="caution">
          {counted(reach.skipped, "more case")} will be left undecided: the register has changed
          there since, or this cannot be done to them.
        </p>
      )}
      <Problem>{error?.message}</Problem>
    </Dialog>
  );
}
