/** What a comparison found, in words and figures. */

import { ArrowRight, ArrowUp, Check } from "lucide-preact";
import { count, metres, squareMetres } from "../format";
import { rich, t, tn } from "../i18n";
import { Progress } from "../shell/controls";
import { Link } from "../shell/Link";
import { addressWith } from "../state/route";
import { Sign } from "./Sign";
import { queueAddress, state, tally, UNFILTERED } from "./state";
import {
  ALL_KINDS,
  ALL_STATES,
  bearingOf,
  describeOffset,
  type Findings,
  KINDS,
  type Ready,
  STATES,
} from "./words";

const LEAST_OVERHANG_M = 0.05;

export function Headline({ comparison, matching }: { comparison: Ready; matching?: number }) {
  const [all, open] = [tally(comparison), tally(comparison, { state: "open" })];
  if (all === 0) {
    return (
      <section class="headline">
        <h2>{t("No change was found")}</h2>
        <p>{t("Compare again when there is newer imagery, or draw a building that was missed.")}</p>
      </section>
    );
  }
  const isOpen = state.value === "open";
  return (
    <section class="headline">
      <h2>
        {open
          ? tn("{count} change to review", "{count} changes to review", open)
          : t("Every case is decided")}
      </h2>
      <Progress
        still
        done={1 - open / all}
        label={t("{done} of {total} decided", { done: count(all - open), total: count(all) })}
      />
      {matching ? (
        <Link class="button primary" href={queueAddress()}>
          {isOpen && matching === open
            ? t("Start reviewing")
            : tn("Go through {count} case", "Go through {count} cases", matching)}
          <ArrowRight size={16} aria-hidden />
        </Link>
      ) : (
        matching === 0 &&
        open > 0 && (
          <p>
            {t("No case passes the filters.")}{" "}
            <Link href={addressWith({ ...UNFILTERED, state: null })}>
              {t("Show all to review.")}
            </Link>
          </p>
        )
      )}
    </section>
  );
}

/** Each count leads to its cases. */
export function Tally({ comparison }: { comparison: Ready }) {
  const { counts, least_m2 } = comparison.findings;
  return (
    <section aria-label={t("Counts")}>
      <table class="case-tally">
        <thead>
          <tr>
            <td />
            {ALL_STATES.map((state) => (
              <th key={state} scope="col" class="number">
                {STATES[state]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {ALL_KINDS.map((change) => (
            <tr key={change}>
              <th scope="row">
                <Sign kind={change} />
                {KINDS[change].label}
              </th>
              {ALL_STATES.map((state) => {
                const found = tally(comparison, { change, state });
                const address = addressWith({ ...UNFILTERED, change, state });
                return (
                  <td key={state} class="number">
                    {found ? <Link href={address}>{count(found)}</Link> : 0}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      <p class="muted">
        {counts.not_observed
          ? tn(
              "{count} building unchanged, and {others} left out or not on the imagery.",
              "{count} buildings unchanged, and {others} left out or not on the imagery.",
              counts.unchanged ?? 0,
              { others: count(counts.not_observed) },
            )
          : tn(
              "{count} building unchanged.",
              "{count} buildings unchanged.",
              counts.unchanged ?? 0,
            )}{" "}
        {t("Changes under {area} do not count.", { area: squareMetres(least_m2) })}
      </p>
    </section>
  );
}

export function OffsetNote(props: {
  findings: Findings;
  showsArrows: boolean;
  onChange(showsArrows: boolean): void;
}) {
  const { findings, showsArrows, onChange } = props;
  const offset = describeOffset(findings);
  return (
    <section aria-label={t("Offset")}>
      <h3>{t("Offset")}</h3>
      <div class="offset-note">
        <span aria-hidden>
          {offset ? (
            <ArrowUp size={22} style={{ rotate: `${bearingOf(findings)}deg` }} />
          ) : (
            <Check size={22} />
          )}
        </span>
        <p>
          {howRoofsLie(offset, findings.overhang_m)} {t("This is allowed for, street by street.")}
        </p>
      </div>
      <label class="tick">
        <input type="checkbox" checked={showsArrows} onChange={() => onChange(!showsArrows)} />
        {t("Show it as arrows on the map")}
      </label>
    </section>
  );
}

function howRoofsLie(offset: string, overhang_m: number) {
  const words = { offset: <strong>{offset}</strong>, overhang: metres(overhang_m) };
  if (overhang_m < LEAST_OVERHANG_M)
    return offset
      ? rich("Roofs typically lie {offset} of the register’s outlines.", words)
      : t("Roofs typically lie right on the register’s outlines.");
  return offset
    ? rich(
        "Roofs typically lie {offset} of the register’s outlines, and overhang by {overhang}.",
        words,
      )
    : rich(
        "Roofs typically lie right on the register’s outlines, and overhang by {overhang}.",
        words,
      );
}
