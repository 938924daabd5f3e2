import { useState } from "preact/hooks";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count, counted } from "../format";
import { Choice, Problem, Tabs } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import type { Selection } from "../state/route";
import { type Change, type Correctable, correctSelection } from "./actions";
import { capitalised, classesOf, labelOf, NOUNS } from "./describe";

type Source = Schemas["OverwriteEnum"];

const UNCHOSEN = "?";
const SOURCES: Record<Source, string> = {
  recorded: "Also those with a recorded value",
  corrected: "Also those corrected earlier",
};

interface Props {
  layer: Layer;
  selection: Selection;
  onDone(change: Change): void;
  onClose(): void;
}

export function CorrectDialog({ layer, selection, onDone, onClose }: Props) {
  const [field, setField] = useState<Correctable>("use");
  const [value, setValue] = useState(UNCHOSEN);
  const [overwrite, setOverwrite] = useState<Source[]>([]);
  const isChosen = value !== UNCHOSEN;

  const body = { field, value: isChosen ? value : "", selection };
  const answer = useAnswer([layer.id, layer.revision, body], (signal) =>
    call(api.POST("/api/layers/{id}/correct/count/", { ...byId(layer.id), body, signal })),
  );
  const counts = answer.value;
  const included: (Source | "predicted")[] = value ? ["predicted", ...overwrite] : ["corrected"];
  const expected = included.reduce((sum, source) => sum + (counts?.[source] ?? 0), 0);
  const isCounted = isChosen && !answer.loading;
  const action = {
    label: isCounted ? `Change ${counted(expected, "building")}` : "Change",
    disabled: !isCounted || expected === 0,
    run: () => correctSelection(layer, { ...body, overwrite, expected }).then(onDone),
  };

  function chooseField(next: string) {
    setField(next as Correctable);
    setValue(UNCHOSEN);
    setOverwrite([]);
  }
  return (
    <Dialog title="Correct the selection" onClose={onClose} action={action}>
      <p>{counts ? `${counted(counts.selected, "building")} selected.` : "Counting…"}</p>
      <Tabs
        label="What to correct"
        value={field}
        options={Object.entries(NOUNS).map(([value, noun]) => ({
          value,
          label: capitalised(noun),
        }))}
        onChange={chooseField}
      />
      <Choice
        label={`New ${NOUNS[field]}`}
        hint={field === "use_type" ? "A type also sets the use that it belongs to." : undefined}
        value={value}
        options={[
          { value: UNCHOSEN, label: "Choose…" },
          ...classesOf(field).map((value) => ({ value, label: labelOf(field, value) })),
          { value: "", label: "Withdraw their corrections" },
        ]}
        onChange={setValue}
      />
      {isChosen && value && counts && (
        <Reach counts={counts} overwrite={overwrite} onChange={setOverwrite} />
      )}
      <Problem>{answer.error?.message}</Problem>
    </Dialog>
  );
}

interface ReachProps {
  counts: Schemas["CorrectionCount"];
  overwrite: Source[];
  onChange(overwrite: Source[]): void;
}

function Reach({ counts, overwrite, onChange }: ReachProps) {
  const already = counts.selected - counts.predicted - counts.recorded - counts.corrected;
  const toggle = (source: Source) =>
    onChange(
      overwrite.includes(source)
        ? overwrite.filter((each) => each !== source)
        : [...overwrite, source],
    );
  return (
    <fieldset class="options">
      <legend>Buildings to change</legend>
      <label>
        <input type="checkbox" checked disabled />
        Those with only a prediction
        <small>{count(counts.predicted)}</small>
      </label>
      {(Object.keys(SOURCES) as Source[])
        .filter((source) => counts[source] > 0)
        .map((source) => (
          <label key={source}>
            <input
              type="checkbox"
              checked={overwrite.includes(source)}
              onChange={() => toggle(source)}
            />
            {SOURCES[source]}
            <small>{count(counts[source])}</small>
          </label>
        ))}
      <p class="muted">
        {already > 0 && `For ${count(already)} it is done already. `}
        What the file records is kept beside a correction, and you can undo this.
      </p>
    </fieldset>
  );
}
