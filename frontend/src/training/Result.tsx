/** What a version of the detector did on held-out ground, beside the model then in use. */

import type { Schemas } from "../api/client";
import { count, moment } from "../format";
import { rich, t, tn } from "../i18n";
import { Cautions, Scores, Verdict } from "../models/Report";
import { nameOf, titleOf, type Version, type VersionId } from "../models/versions";
import { Problem, Scroll } from "../shell/controls";
import { Link } from "../shell/Link";
import { mapAt, NONE } from "../state/route";
import { Examples } from "./Examples";
import { LossCurve } from "./LossCurve";
import { type Run, type RunDetail, recipeOf, useRun } from "./trainings";

type Report = Schemas["VersionReport"];

const SIGNIFICANT = { minimumSignificantDigits: 3, maximumSignificantDigits: 3 };

interface Props {
  version: Version;
  /** A version that was loaded from elsewhere has none. */
  run?: Run;
  /** The imagery to preview it on. */
  imagery?: number;
}

export function Result({ version: { id, report }, run, imagery }: Props) {
  const { value: detail, error } = useRun(run);
  return (
    <>
      {run && <p>{t("{recipe}, on {name}", { recipe: recipeOf(run), name: run.name })}</p>}
      {report ? (
        <Test id={id} report={report} run={run} />
      ) : (
        <p class="caution">
          {t(
            "Patches show no whole buildings, so it has not been tested beside another model. Its own scores are on your patches alone, and may be higher than elsewhere.",
          )}
        </p>
      )}
      <Problem>{error?.message}</Problem>
      {detail?.report && (
        <Examples pictures={detail.pictures} candidate={id} current={detail.report.current} />
      )}
      {detail?.tables.map((table) => (
        <Learners key={table.title} {...table} />
      ))}
      {id && imagery && (
        <p class="for-editors">
          <Link href={mapAt({ layer: NONE, imagery, preview: id })}>
            {t("Preview it on the map, and download its mask")}
          </Link>
        </p>
      )}
      {detail && detail.curve.length > 1 && (
        <details>
          <summary>{t("How it learnt")}</summary>
          <LossCurve curve={detail.curve} />
        </details>
      )}
    </>
  );
}

function Test({ id, report, run }: { id: VersionId; report: Report; run?: Run }) {
  const { comparison, current, created } = report;
  const { basis, measure, trials, cautions } = comparison;
  return (
    <>
      <Cautions cautions={cautions} />
      {trials.map((trial) => (
        <section key={trial.title} class="version-trial" aria-label={trial.title}>
          <header>
            <h4>{trial.title}</h4>
            <Verdict trial={trial} />
          </header>
          <p>{adviceOn(trial, current, run)}</p>
          <div>
            <Side kind="candidate" id={id} outcome={trial.candidate} />
            <Side kind="current" id={current} outcome={trial.current} />
          </div>
        </section>
      ))}
      <small>
        {basis} {measure} {t("Tested {time}.", { time: moment(created) })}
      </small>
    </>
  );
}

function adviceOn(trial: Schemas["Trial"], other: VersionId, run?: Run): string {
  const gain = trial.candidate.score - trial.current.score;
  if (gain > trial.margin)
    return t("It finds your buildings better than {other} does.", { other: nameOf(other) });
  const remedy =
    run?.method === "fast"
      ? t("To do better, check the suspects, give it more minutes, or choose a larger area.")
      : t("To do better, fine-tune the shipped detector on your footprints.");
  const standing =
    gain < -trial.margin
      ? t("It is worse than {other}.", { other: nameOf(other) })
      : t("It is not clearly better than {other}.", { other: nameOf(other) });
  return `${standing} ${remedy}`;
}

function Side(props: { kind: string; id: VersionId; outcome: Schemas["Outcome"] }) {
  const [[hits = 0, misses = 0] = [], [falseAlarms = 0] = []] = props.outcome.confusion;
  return (
    <figure class={props.kind}>
      <figcaption>{titleOf(props.id)}</figcaption>
      <Scores outcome={props.outcome} />
      <p>
        {rich("Finds {hits} of {buildings}, with {falseAlarms}.", {
          hits: <strong>{count(hits)}</strong>,
          buildings: tn("{count} building", "{count} buildings", hits + misses),
          falseAlarms: (
            <strong>{tn("{count} false alarm", "{count} false alarms", falseAlarms)}</strong>
          ),
        })}
      </p>
    </figure>
  );
}

function Learners({ title, columns, rows }: RunDetail["tables"][number]) {
  return (
    <Scroll class="learners" aria-label={title}>
      <table>
        <thead>
          <tr>
            <th scope="col">{title}</th>
            {columns.map((column) => (
              <th key={column} scope="col" class="number">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, values }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {values.map((value, at) => (
                <td key={columns[at]} class="number">
                  {value.toLocaleString(undefined, SIGNIFICANT)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
}
