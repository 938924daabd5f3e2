import { useState } from "preact/hooks";
import type { Layer } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t } from "../i18n";
import { Button, Dot, Problem } from "../shell/controls";
import { DifferenceMap } from "./DifferenceMap";
import { differencesOf } from "./useEdition";
import {
  CHANGES,
  type Difference,
  type Edition,
  FATES,
  filterOf,
  type Group,
  lookOf,
  OUR_COLUMNS,
  OURS,
} from "./words";

const PAGE_SIZE = 50;

/** The counts, and the buildings behind them on a map and in a list. */
export function Differences({ edition, layer }: { edition: Edition; layer: Layer }) {
  const [group, setGroup] = useState<Group>();
  const [chosen, setChosen] = useState<Difference>();
  const { counts } = edition.summary;
  const groups = Object.entries({ ...FATES, ...OURS }) as [
    Group,
    { label: string; colour?: string },
  ][];
  function toggle(to: Group) {
    setGroup(to === group ? undefined : to);
    setChosen(undefined);
  }
  return (
    <>
      <fieldset class="edition-counts">
        <legend class="unseen">{t("Show only")}</legend>
        {groups
          .filter(([name]) => counts[name] > 0 || [...CHANGES, "untouched"].includes(name))
          .map(([name, { label, colour }]) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === group}
              disabled={counts[name] === 0 || name === "untouched"}
              onClick={() => toggle(name)}
            >
              <strong>{count(counts[name])}</strong>{" "}
              <span>
                {colour && <Dot colour={colour} />}
                {label}
              </span>
            </button>
          ))}
      </fieldset>
      <div class="columns">
        <DifferenceMap {...{ edition, layer, group, chosen }} />
        <List key={group} {...{ edition, group, chosen }} onChoose={setChosen} />
      </div>
    </>
  );
}

interface ListProps {
  edition: Edition;
  group?: Group;
  chosen?: Difference;
  onChoose(difference: Difference): void;
}

function List({ edition, group, chosen, onChoose }: ListProps) {
  const [offset, setOffset] = useState(0);
  const { value: page, error } = useAnswer(offset, (signal) =>
    differencesOf(edition, { ...filterOf(group), offset, limit: PAGE_SIZE }, signal),
  );
  // It holds its column while it loads, or the map would be fitted to twice its width.
  if (!page)
    return (
      <div>
        <Problem>{error?.message}</Problem>
      </div>
    );
  if (page.count === 0) return <p class="empty">{t("No building changes.")}</p>;
  return (
    <div>
      <ul key={page.previous} class="edition-list" aria-label={t("Differences")}>
        {page.results.map((each) => (
          <li key={each.id}>
            <button
              type="button"
              aria-current={each.id === chosen?.id}
              onClick={() => onChoose(each)}
            >
              <Entry difference={each} />
            </button>
          </li>
        ))}
      </ul>
      {page.count > PAGE_SIZE && (
        <div class="pager">
          <Button disabled={!page.previous} onClick={() => setOffset(offset - PAGE_SIZE)}>
            {t("Previous")}
          </Button>
          <span>
            {t("{first} to {last} of {total}", {
              first: count(offset + 1),
              last: count(Math.min(offset + PAGE_SIZE, page.count)),
              total: count(page.count),
            })}
          </span>
          <Button disabled={!page.next} onClick={() => setOffset(offset + PAGE_SIZE)}>
            {t("Next")}
          </Button>
        </div>
      )}
    </div>
  );
}

function Entry({ difference }: { difference: Difference }) {
  const { source_id, label, ours, values } = difference;
  const look = lookOf(difference);
  return (
    <>
      <span>
        <Dot colour={look.colour} />
        <strong>{source_id}</strong> {label}
        <small>{look.label}</small>
      </span>
      {ours && <em class={ours}>{OURS[ours].note}</em>}
      {Object.entries(values).map(([name, [before, after]]) => (
        <small key={name}>
          {OUR_COLUMNS[name] ?? name}: {before || t("empty")} → {after || t("empty")}
        </small>
      ))}
    </>
  );
}
