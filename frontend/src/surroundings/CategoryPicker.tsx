import type { Preview, Schemas } from "../api/client";
import { withExample } from "../data/ColumnPicker";
import { ValueTable } from "../data/ValueTable";
import { t, tn } from "../i18n";
import { Choice } from "../shell/controls";

type Meanings = Schemas["Meanings"];

const HINTS: Record<string, string> = {
  pois: t("A POI counts for the building that it lies in, so a list of schools alone is fine."),
  roads: t("Roads count for the predicted uses only if the local streets are told from the rest."),
  land_use: t("Land use counts for the buildings that stand on it."),
};

interface Props {
  preview: Preview;
  value: Meanings;
  onChange(meanings: Meanings): void;
}

/** The category column, and the categories that were guessed or chosen for its values. */
function understood(preview: Preview, { category, values }: Meanings) {
  const column = preview.source_columns.find(({ name }) => name === category);
  return { column, chosen: new Map(Object.entries({ ...column?.categories, ...values })) };
}

/** The server would refuse such a file too, but only once the dialog has closed. */
export function saysNothing(preview: Preview, meanings: Meanings): boolean {
  const idle = preview.holds === "land_use" ? ["none", "other"] : ["none"];
  const categories = [...understood(preview, meanings).chosen.values(), meanings.otherwise ?? ""];
  return categories.every((category) => idle.includes(category));
}

/** Asks which columns hold the name and the category, and which plain category each value is. */
export function CategoryPicker({ preview, value, onChange }: Props) {
  const set = (changes: Meanings) => onChange({ ...value, ...changes });
  const columns = [{ value: "", label: t("None") }, ...preview.source_columns.map(withExample)];
  const categories = Object.entries(preview.categories).map(([value, label]) => ({ value, label }));
  const { column, chosen } = understood(preview, value);
  const unlisted = column ? column.distinct - column.values.length : 0;
  return (
    <>
      <div class="pairs">
        <Choice
          label={t("Name")}
          value={value.name ?? ""}
          options={columns}
          onChange={(name) => set({ name })}
        />
        <Choice
          label={t("Category")}
          value={value.category ?? ""}
          options={columns}
          onChange={(category) => set({ category, values: {} })}
        />
      </div>
      {column && (
        <ValueTable
          column={column}
          counts={t("Count")}
          meanings={categories}
          meaningOf={(text) => chosen.get(text) ?? value.otherwise}
          remark={(text) =>
            !chosen.has(text) && <small class="unrecognised">{t("not recognised")}</small>
          }
          onChange={(text, meaning) => set({ values: { ...value.values, [text]: meaning } })}
        />
      )}
      {unlisted > 0 && (
        <p class="muted">
          {tn(
            "The {count} rarest value is not listed, and is guessed.",
            "The {count} rarest values are not listed, and are guessed.",
            unlisted,
          )}
        </p>
      )}
      <Choice
        label={column ? t("Blank or not recognised means") : t("They are all")}
        hint={HINTS[preview.holds]}
        value={value.otherwise ?? ""}
        options={categories}
        onChange={(otherwise) => set({ otherwise })}
      />
    </>
  );
}
