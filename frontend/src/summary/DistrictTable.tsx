import { ArrowDown, ArrowUp } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Layer, Schemas } from "../api/client";
import { t, tn } from "../i18n";
import { Button, Dot, Tabs, Text } from "../shell/controls";
import { oneOf, parameter, search, update } from "../state/route";
import { classesOf, type Row, SORTINGS } from "./classes";
import { DistrictRow, m2PerPerson } from "./DistrictRow";

const ROWS_AT_FIRST = 50;
const SEARCH_FROM_ROWS = 15;

const sorting = oneOf("colour", ["use", "use_type", "shape"]);
const measure = oneOf("measure", ["count", "area"]);
/** A column's key, with a minus before it for the largest first. */
const order = parameter("sort");

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const NUMBERS: Record<string, { heading: string; of(row: Row): number | null }> = {
  buildings: { heading: t("Buildings"), of: (row) => row.buildings },
  area: { heading: t("Footprint, m²"), of: (row) => row.area_m2 },
  population: { heading: t("Population"), of: (row) => row.population },
  residents: { heading: t("Residents"), of: (row) => row.residents },
  space: { heading: t("m² a person"), of: m2PerPerson },
};

/** The row of the buildings in no district stays last. */
function sorted(rows: Row[]): Row[] {
  const number = NUMBERS[order.value.replace("-", "")]?.of;
  const direction = order.value.startsWith("-") ? -1 : 1;
  const compare = (a: Row, b: Row) =>
    number ? (number(a) ?? -1) - (number(b) ?? -1) : byName(a.name, b.name);
  return rows.toSorted((a, b) => Number(!a.id) - Number(!b.id) || direction * compare(a, b));
}

interface Props {
  layer: Layer;
  breakdown: Schemas["Breakdown"];
  chosen?: Row;
}

export function DistrictTable({ layer, breakdown: { districts, whole }, chosen }: Props) {
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  const wanted = search.value.trim().toLocaleLowerCase();
  const rows = sorted(districts.filter(({ name }) => name.toLocaleLowerCase().includes(wanted)));
  const mix = {
    sorting: sorting.value,
    measure: measure.value === "count" ? "counts" : "areas_m2",
  } as const;

  return (
    <>
      <div class="district-controls">
        <Tabs
          label={t("Compare")}
          value={sorting.value}
          options={Object.entries(SORTINGS).map(([value, { title }]) => ({ value, label: title }))}
          onChange={(colour) => update({ colour })}
        />
        <Tabs
          label={t("By")}
          value={measure.value}
          options={[
            { value: "count", label: t("Count") },
            { value: "area", label: t("Area") },
          ]}
          onChange={(measure) => update({ measure })}
        />
        {(districts.length > SEARCH_FROM_ROWS || wanted) && (
          <Text
            label={t("Find a district")}
            value={search.value}
            onChange={(search) => update({ search })}
          />
        )}
      </div>
      <ul class="mix-key" aria-hidden>
        {classesOf(whole, sorting.value).map(({ label, colour }) => (
          <li key={label}>
            <Dot colour={colour} />
            {label}
          </li>
        ))}
      </ul>
      <div class="district-table">
        <table aria-label={t("Districts")}>
          <thead>
            <tr>
              <Heading column="name" text={t("District")} />
              <th scope="col">
                {measure.value === "count"
                  ? t("{sorting}, by count", { sorting: SORTINGS[sorting.value].title })
                  : t("{sorting}, by area", { sorting: SORTINGS[sorting.value].title })}
              </th>
              {Object.entries(NUMBERS).map(([column, { heading }]) => (
                <Heading key={column} column={column} text={heading} />
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, limit).map((row) => (
              <DistrictRow
                key={row.id}
                layer={layer}
                row={row}
                isChosen={row === chosen}
                {...mix}
              />
            ))}
          </tbody>
          <tfoot>
            <DistrictRow layer={layer} row={whole} {...mix} />
          </tfoot>
        </table>
      </div>
      {rows.length === 0 && <p class="empty">{t("No district has that in its name.")}</p>}
      {rows.length > limit && (
        <Button onClick={() => setLimit(4 * limit)}>
          {tn(
            "Show more of the {count} district",
            "Show more of the {count} districts",
            rows.length,
          )}
        </Button>
      )}
    </>
  );
}

function Heading({ column, text }: { column: string; text: string }) {
  const isNumber = column in NUMBERS;
  const current = order.value || "name";
  const direction = ({ [column]: "ascending", [`-${column}`]: "descending" } as const)[current];
  const descendsNext = direction ? direction === "ascending" : isNumber;
  const Arrow = direction === "ascending" ? ArrowUp : ArrowDown;
  return (
    <th scope="col" class={isNumber ? "number" : ""} aria-sort={direction}>
      <button type="button" onClick={() => update({ sort: descendsNext ? `-${column}` : column })}>
        {text}
        {direction && <Arrow size={12} aria-hidden />}
      </button>
    </th>
  );
}
