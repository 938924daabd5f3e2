import { useEffect, useState } from "preact/hooks";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t } from "../i18n";
import { Choice, Problem } from "../shell/controls";

export type LeftOut = Schemas["LeftOutValuesRequest"];

const NOTHING: LeftOut = { column: "", values: [] };

/** Asks which values of a column mark the buildings that no imagery can show. */
export function LeftOutValues(props: { register: Layer; onChange(chosen?: LeftOut): void }) {
  const { register, onChange } = props;
  const [chosen, setChosen] = useState(NOTHING);
  const { value: columns = [], error } = useAnswer(register.id, (signal) =>
    call(api.GET("/api/layers/{id}/attributes/", { ...byId(register.id), signal })),
  );
  useEffect(() => {
    onChange(chosen);
    return () => onChange();
  }, [chosen]);
  const toggle = (value: string) =>
    setChosen({
      ...chosen,
      values: [...new Set(chosen.values).symmetricDifference(new Set([value]))],
    });
  const column = columns.find(({ name }) => name === chosen.column);
  return (
    <>
      <Choice
        label={t("Buildings by a column")}
        hint={t("Such as those that are underground, or only planned.")}
        value={chosen.column}
        options={[
          { value: "", label: t("None") },
          ...columns.map(({ name }) => ({ value: name, label: name })),
        ]}
        onChange={(column) => setChosen({ column, values: [] })}
      />
      {column && (
        <fieldset class="scroll options left-out" aria-label={t("Values to leave out")}>
          {column.values.map(({ value, count: buildings }) => (
            <label key={value}>
              <input
                type="checkbox"
                checked={chosen.values.includes(value)}
                onChange={() => toggle(value)}
              />
              {value}
              <small>{count(buildings)}</small>
            </label>
          ))}
        </fieldset>
      )}
      <Problem>{error?.message}</Problem>
    </>
  );
}
