import { useState } from "preact/hooks";
import { count } from "../format";
import { t } from "../i18n";
import { Classes } from "../map/Classes";
import { Choice, Quantity, Slider, Text } from "../shell/controls";
import { minPercent, search, slide, update } from "../state/route";
import { kinds, minSize, order, state, tally } from "./state";
import { ALL_KINDS, ALL_STATES, type Comparison, KINDS, STATES } from "./words";

const ORDERS = [
  { value: "priority", label: t("Surest and largest first") },
  { value: "confidence", label: t("Surest first") },
  { value: "size", label: t("Largest first") },
];

/** They hold for the map, the list, the queue and deciding all at once. */
export function Filters({ comparison }: { comparison: Comparison }) {
  const [startsOpen] = useState(Boolean(minSize.value || minPercent.value || search.value));
  const narrow = (changes: Parameters<typeof slide>[0]) => slide({ ...changes, from: null });
  return (
    <section aria-label={t("Filters")}>
      <Choice
        label={t("Cases")}
        value={state.value}
        options={ALL_STATES.map((value) => ({
          value,
          label: `${STATES[value]} (${count(tally(comparison, { state: value }))})`,
        }))}
        onChange={(state) => update({ state, from: null })}
      />
      <Kinds comparison={comparison} />
      <details open={startsOpen}>
        <summary>{t("More filters")}</summary>
        <div class="stack">
          <Text
            label={t("Address or id")}
            value={search.value}
            onChange={(search) => narrow({ search })}
          />
          <Quantity
            label={t("Least size (m²)")}
            min={0}
            value={minSize.value}
            onChange={(size) => narrow({ size })}
          />
          <Slider
            label={t("Least confidence")}
            percent={minPercent.value ?? 0}
            onChange={(min) => narrow({ min })}
          />
          <Choice
            label={t("Order")}
            value={order.value}
            options={ORDERS}
            onChange={(sort) => narrow({ sort })}
          />
        </div>
      </details>
    </section>
  );
}

function Kinds({ comparison }: { comparison: Comparison }) {
  return (
    <Classes
      swatches={ALL_KINDS.map((value) => ({ value, ...KINDS[value] }))}
      shown={kinds.value}
      counts={Object.fromEntries(
        ALL_KINDS.map((change) => [change, tally(comparison, { change, state: state.value })]),
      )}
      onChange={(change) => update({ change, from: null })}
    />
  );
}
