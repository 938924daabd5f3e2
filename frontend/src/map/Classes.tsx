import type { Swatch } from "../config";
import { count } from "../format";
import { t } from "../i18n";

interface Props {
  swatches: Swatch[];
  shown: string[];
  counts?: Record<string, number>;
  /** Gets the classes to keep, between commas, or null for all of them. */
  onChange(kept: string | null): void;
}

/** A legend that is also a filter. */
export function Classes({ swatches, shown, counts, onChange }: Props) {
  const total = Object.values(counts ?? {}).reduce((sum, each) => sum + each, 0);
  const keep = (values: string[]) =>
    onChange(values.length === swatches.length ? null : values.join());
  const toggle = (value: string) =>
    keep(shown.includes(value) ? shown.filter((each) => each !== value) : [...shown, value]);

  return (
    <ul class="classes">
      {swatches.map(({ value, label, colour }) => (
        <li
          key={value}
          style={{ "--colour": colour, "--share": (counts?.[value] ?? 0) / (total || 1) }}
        >
          <label>
            <input
              type="checkbox"
              checked={shown.includes(value)}
              disabled={shown.join() === value}
              onChange={() => toggle(value)}
            />
            {label}
          </label>
          <button
            type="button"
            aria-label={t("Show only {label}", { label })}
            onClick={() => keep([value])}
          >
            {t("only")}
          </button>
          <data value={counts?.[value]}>{counts && count(counts[value] ?? 0)}</data>
        </li>
      ))}
    </ul>
  );
}
