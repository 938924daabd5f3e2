/** What a comparison found, in words and figures. */

import { ArrowRight, ArrowUp, Check } from "lucide-preact";
import { count, counted } from "../format";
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
  metres,
  type Ready,
  STATES,
  squareMetres,
} from "./words";

const LEAST_OVERHANG_M = 0.05;

export function Headline({ comparison, matching }: { comparison: Ready; matching?: number }) {
  const [all, open] = [tally(comparison), tally(comparison, { state: "open" })];
  if (all === 0) {
    return (
      <section class="headline">
        <h2>No change was found</h2>
        <p>Compare again when there is newer imagery, or draw a building that was missed.</p>
      </section>
    );
  }
  const isOpen = state.value === "open";
  return (
    <section class="headline">
      <h2>{open ? `${counted(open, "change")} to review` : "Every case is decided"}</h2>
      <Progress
        still
        done={1 - open / all}
        label={`${count(all - open)} of ${count(all)} decided`}
      />
      {matching ? (
        <Link class="button primary" href={queueAddress()}>
          {isOpen && matching === open
            ? "Start reviewing"
            : `Go through ${counted(matching, "case")}`}
          <ArrowRight size={16} aria-hidden />
        </Link>
      ) : (
        matching === 0 &&
        open > 0 && (
          <p>
            No case passes the filters.{" "}
            <Link href={addressWith({ ...UNFILTERED, state: null })}>Show all to review.</Link>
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
    <section aria-label="Counts">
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
        {counted(counts.unchanged ?? 0, "building")} unchanged
        {counts.not_observed
          ? `, and ${count(counts.not_observed)} left out or not on the imagery`
          : ""}
        . Changes under {squareMetres(least_m2)} do not count.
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
    <section aria-label="Offset">
      <h3>Offset</h3>
      <div class="offset-note">
        <span aria-hidden>
          {offset ? (
            <ArrowUp size={22} style={{ rotate: `${bearingOf(findings)}deg` }} />
          ) : (
            <Check size={22} />
          )}
        </span>
        <p>
          Roofs typically lie{" "}
          {offset ? (
            <>
              <strong>{offset}</strong> of
            </>
          ) : (
            "right on"
          )}{" "}
          the register’s outlines
          {findings.overhang_m >= LEAST_OVERHANG_M &&
            `, and overhang by ${metres(findings.overhang_m)}`}
          . This is allowed for, street by street.
        </p>
      </div>
      <label class="tick">
        <input type="checkbox" checked={showsArrows} onChange={() => onChange(!showsArrows)} />
        Show it as arrows on the map
      </label>
    </section>
  );
}
