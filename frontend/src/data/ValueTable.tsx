import type { ComponentChildren } from "preact";
import type { Schemas } from "../api/client";
import { count } from "../format";
import { t } from "../i18n";

interface Props {
  column: Schemas["SourceColumn"];
  /** What each value's count is of. */
  counts: string;
  meanings: readonly { value: string; label: string }[];
  meaningOf(value: string): string | undefined;
  remark?(value: string): ComponentChildren;
  onChange(value: string, meaning: string): void;
}

/** A column's commonest values, each with a choice of what it means. */
export function ValueTable({ column, counts, meanings, meaningOf, remark, onChange }: Props) {
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            <th>{t("Value")}</th>
            <th class="number">{counts}</th>
            <th>{t("Means")}</th>
          </tr>
        </thead>
        <tbody>
          {column.values.map((each) => (
            <tr key={each.value}>
              <td>
                {each.value} {remark?.(each.value)}
              </td>
              <td class="number">{count(each.count)}</td>
              <td>
                <select
                  aria-label={t("Meaning of {value}", { value: each.value })}
                  value={meaningOf(each.value)}
                  onChange={(event) => onChange(each.value, event.currentTarget.value)}
                >
                  {meanings.map(({ value, label }) => (
                    <option key={value} value={value}>
                      {label}
                    </option>
                  ))}
                </select>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
