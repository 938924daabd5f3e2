import { useState } from "preact/hooks";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t, tn } from "../i18n";
import { Choice, Problem, Tabs } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import type { Selection } from "../state/route";
import { type Change, type Correctable, correctSelection } from "./actions";
import { classesOf, labelOf, TITLES } from "./describe";

const NEW = { use: t("New use"), use_type: t("New type"), shape: t("New shape") };

type Source = Schemas["OverwriteEnum"];

const UNCHOSEN = "?";
const SOURCES: Record<Source, string> = {
  recorded: t("Also those with a recorded value"),
  corrected: t("Also those corrected earlier"),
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
    label: isCounted
      ? tn("Change {count} building", "Change {count} buildings", expected)
      : t("Change"),
    disabled: !isCounted || expected === 0,
    run: () => correctSelection(layer, { ...body, overwrite, expected }).then(onDone),
  };

  function chooseField(next: string) {
    setField(next as Correctable);
    setValue(UNCHOSEN);
    setOverwrite([]);
  }
  return (
    <Dialog title={t("Correct the selection")} onClose={onClose} action={action}>
      <p>
        {counts
          ? tn("{count} building selected.", "{count} buildings selected.", counts.selected)
          : t("Counting…")}
      </p>
      <Tabs
        label={t("What to correct")}
        value={field}
        options={Object.entries(TITLES).map(([value, label]) => ({ value, label }))}
        onChange={chooseField}
      />
      <Choice
        label={NEW[field]}
        hint={field === "use_type" ? t("A type also sets the use that it belongs to.") : undefined}
        value={value}
        options={[
          { value: UNCHOSEN, label: t("Choose…") },
          ...classesOf(field).map((value) => ({ value, label: labelOf(field, value) })),
          { value: "", label: t("Withdraw their corrections") },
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
      <legend>{t("Buildings to change")}</legend>
      <label>
        <input type="checkbox" checked disabled />
        {t("Those with only a prediction")}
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
        {already > 0 && `${t("For {count} it is done already.", { count: count(already) })} `}
        {t("What the file records is kept beside a correction, and you can undo this.")}
      </p>
    </fieldset>
  );
}
