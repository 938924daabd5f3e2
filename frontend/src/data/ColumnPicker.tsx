import type { Schemas } from "../api/client";
import { count } from "../format";
import { t, tn } from "../i18n";
import { Choice } from "../shell/controls";
import { ValueTable } from "./ValueTable";

type Columns = Schemas["Columns"];
type Column = Schemas["SourceColumn"];

const EXAMPLE_LENGTH = 24;
const MEANINGS = [
  { value: "residential", label: t("Residential") },
  { value: "other", label: t("Non-residential") },
  { value: "unknown", label: t("Not known: predict it") },
] as const;

interface Props {
  available: Column[];
  /** What the server takes the columns to mean if it is told nothing. */
  suggested: Columns;
  value: Columns;
  onChange(columns: Columns): void;
}

export const withExample = ({ name, values: [first] }: Column) => ({
  value: name,
  label: first ? `${name} (${first.value.slice(0, EXAMPLE_LENGTH)})` : name,
});

/** Asks which columns hold the id, name, address, floors and use, and what the uses mean. */
export function ColumnPicker({ available, suggested, value, onChange }: Props) {
  const set = (changes: Columns) => onChange({ ...value, ...changes });
  const named = available.map(withExample);
  const options = (none: string, isRequired: unknown) =>
    isRequired ? named : [{ value: "", label: none }, ...named];
  const single = (key: "id" | "name" | "floors", label: string, none = t("None")) => (
    <Choice
      label={label}
      value={value[key] ?? ""}
      options={options(none, key !== "id" && suggested[key])}
      onChange={(name) => set({ [key]: name })}
    />
  );
  const address = value.address ?? [];
  const useColumn = available.find((column) => column.name === value.use);

  return (
    <>
      <div class="pairs">
        {single("id", t("Official id"), t("The file’s own ids"))}
        {single("name", t("Name"))}
        {[...address, ""].map((part, index) => (
          <Choice
            key={`${index} ${part}`}
            label={index === 0 ? t("Address") : t("Address, part {number}", { number: index + 1 })}
            value={part}
            options={options(t("None"), false)}
            onChange={(name) => set({ address: address.toSpliced(index, 1, name).filter(Boolean) })}
          />
        ))}
        {single("floors", t("Number of floors"))}
      </div>
      <Choice
        label={t("Recorded use")}
        hint={t("A recorded use is kept as it is, and teaches the model about your city.")}
        value={value.use ?? ""}
        options={options(t("None: predict every use"), suggested.use)}
        onChange={(use) =>
          set({ use, residential: use === suggested.use ? suggested.residential : [] })
        }
      />
      {useColumn && <UseValues column={useColumn} value={value} onChange={set} />}
    </>
  );
}

function UseValues({
  column,
  value,
  onChange,
}: { column: Column } & Pick<Props, "value" | "onChange">) {
  const { residential = [], unknown = [] } = value;
  const same = (text: string) => (other: string) => other.toLowerCase() === text.toLowerCase();
  const meaningOf = (text: string) => {
    if (residential.some(same(text))) return "residential";
    return unknown.some(same(text)) ? "unknown" : "other";
  };
  function assign(text: string, meaning: string) {
    const edited = (values: string[], name: string) => [
      ...values.filter((other) => !same(text)(other)),
      ...(meaning === name ? [text] : []),
    ];
    onChange({
      residential: edited(residential, "residential"),
      unknown: edited(unknown, "unknown"),
    });
  }

  const unlisted = column.distinct - column.values.length;
  const totals = Object.fromEntries(
    MEANINGS.map(({ value: meaning }) => {
      const meant = column.values.filter((each) => meaningOf(each.value) === meaning);
      return [meaning, count(meant.reduce((sum, each) => sum + each.count, 0))];
    }),
  );
  return (
    <>
      <ValueTable
        column={column}
        counts={t("Buildings")}
        meanings={MEANINGS}
        meaningOf={meaningOf}
        onChange={assign}
      />
      <p class="muted">
        {tn(
          "{count} value, which make {residential} residential, {other} non-residential, {unknown} not known.",
          "{count} values, which make {residential} residential, {other} non-residential, {unknown} not known.",
          column.distinct,
          totals,
        )}
        {unlisted > 0 &&
          ` ${tn("The {count} rarest is not listed, and counts as non-residential.", "The {count} rarest are not listed, and count as non-residential.", unlisted)}`}
      </p>
    </>
  );
}
