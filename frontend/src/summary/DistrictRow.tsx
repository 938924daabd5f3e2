import { MapPinned } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Layer } from "../api/client";
import { config } from "../config";
import { count } from "../format";
import { t, tn } from "../i18n";
import { Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { attempt } from "../state/notices";
import { mapAt, update } from "../state/route";
import { classesOf, type Measure, partOf, percent, type Row, type Sorting } from "./classes";
import { editDistrict, OUTSIDE } from "./state";

const CROWDED_BELOW_M2 = 12;
const COLUMNS = 8;

export const m2PerPerson = ({ floor_area_m2, residents }: Row) =>
  residents ? floor_area_m2 / residents : null;

const figure = (value: number | null) => (value === null ? "–" : count(value));

interface Mix {
  row: Row;
  sorting: Sorting;
  measure: Measure;
}

export function DistrictRow(props: Mix & { layer: Layer; isChosen?: boolean }) {
  const { layer, row, isChosen } = props;
  const [error, setError] = useState("");
  const remark = row.id && remarkOn(row, row.id);

  function choose({ currentTarget }: Event) {
    update({ district: row.basis && !isChosen ? (row.id ?? OUTSIDE) : null });
    (currentTarget as Element).closest("main")?.scrollTo(0, 0);
  }

  return (
    <>
      <tr aria-current={isChosen}>
        <th scope="row">
          <button type="button" title={t("Show its charts")} onClick={choose}>
            {row.name}
          </button>
        </th>
        <td>
          <MixBar {...props} />
        </td>
        <td class="number">{count(row.buildings)}</td>
        <td class="number">{count(row.area_m2)}</td>
        <td class="number">
          {row.id ? (
            <Population id={row.id} row={row} onResult={setError} />
          ) : (
            figure(row.population)
          )}
        </td>
        <td class="number">{figure(row.residents)}</td>
        <td class="number">{figure(m2PerPerson(row))}</td>
        <td>
          {row.id && (
            <Link
              class="icon-button"
              href={mapAt({ layer: layer.id, district: row.id })}
              title={t("Show on the map")}
              aria-label={t("Show {name} on the map", { name: row.name })}
            >
              <MapPinned size={16} aria-hidden />
            </Link>
          )}
        </td>
      </tr>
      {(error || remark) && (
        <tr class="district-remark">
          <td colSpan={COLUMNS}>{error ? <Problem>{error}</Problem> : <p>{remark}</p>}</td>
        </tr>
      )}
    </>
  );
}

function MixBar({ row, sorting, measure }: Mix) {
  const parts = classesOf(row, sorting)
    .map((each) => ({ ...each, ...partOf(row, sorting, measure, each) }))
    .filter(({ share }) => share > 0)
    .map((part) => ({ ...part, text: `${part.label} ${percent(part.share)}` }));
  return (
    <div
      class="mix-bar"
      role="img"
      aria-label={parts.map(({ text }) => text).join(", ") || t("None")}
    >
      {parts.map(({ text, colour, share }) => (
        <span key={colour} title={text} style={{ background: colour, flexGrow: share }} />
      ))}
    </div>
  );
}

function Population(props: { id: number; row: Row; onResult(error: string): void }) {
  const { id, row, onResult } = props;
  const saved = row.population === null ? "" : count(row.population);
  const [text, setText] = useState(saved);
  useLayoutEffect(() => setText(saved), [saved]);
  const save = () =>
    editDistrict(id, { population: text }).then(
      () => onResult(""),
      (error: Error) => onResult(error.message),
    );
  return (
    <input
      type="text"
      inputMode="numeric"
      disabled={!config.user.canEdit}
      aria-label={t("Population of {name}", { name: row.name })}
      value={text}
      onInput={(event) => setText(event.currentTarget.value)}
      onChange={save}
    />
  );
}

/** Why a district's residents are not its population, or why to doubt them. */
function remarkOn(row: Row, id: number) {
  const { basis, population, residents, complete } = row;
  if (!population || residents === null) return null;
  const say = (complete: boolean | null, label: string) => (
    <button
      type="button"
      class="link for-editors"
      onClick={() => attempt(() => editDistrict(id, { complete }))}
    >
      {label}
    </button>
  );
  const rest = population - Math.round(residents);
  if (basis === "no_homes")
    return tn(
      "The layer has no residential building here, so its {count} resident is in no building.",
      "The layer has no residential building here, so its {count} residents are in no building.",
      rest,
    );
  if (basis === "part_of_district")
    return (
      <>
        {tn(
          "The layer has only part of this district. Its homes get the usual floor area a person, and the other {count} resident is taken to live beyond the layer.",
          "The layer has only part of this district. Its homes get the usual floor area a person, and the other {count} residents are taken to live beyond the layer.",
          rest,
        )}{" "}
        {complete === null
          ? say(true, t("Spread the whole total"))
          : say(null, t("Let Eaves judge"))}
      </>
    );
  if (complete !== null)
    return (
      <>
        {t("The whole total is spread over the layer’s homes.")} {say(null, t("Let Eaves judge"))}
      </>
    );
  if ((m2PerPerson(row) ?? 0) < CROWDED_BELOW_M2)
    return (
      <>
        {t("That is very little floor area a person. Check the total, and the floors.")}{" "}
        {say(false, t("The layer lacks some of its homes"))}
      </>
    );
  return null;
}
