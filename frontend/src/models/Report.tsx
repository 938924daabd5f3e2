/** A version's scores, beside those of the model then in use and of the trivial answer. */

import { Equal, TrendingDown, TrendingUp } from "lucide-preact";
import type { Schemas } from "../api/client";
import { count, decimal, measure, moment } from "../format";
import { t } from "../i18n";
import { share, titleOf, type VersionId } from "./versions";

type Outcome = Schemas["Outcome"];

const ROLES = ["candidate", "current", "trivial"] as const;

export function Report({ id, report }: { id: VersionId; report: Schemas["VersionReport"] }) {
  const { basis, measure, baseline, classes, trials, cautions } = report.comparison;
  const titles = { candidate: titleOf(id), current: titleOf(report.current), trivial: baseline };
  return (
    <>
      <p>{basis}</p>
      <Cautions cautions={cautions} />
      {trials.map((trial) => (
        <section key={trial.title} class="version-trial" aria-label={trial.title}>
          <header>
            <h4>{trial.title}</h4>
            <Verdict trial={trial} />
          </header>
          <p class="muted">{trial.explanation}</p>
          <div>
            {ROLES.map((role) => {
              const outcome = trial[role];
              return (
                outcome && (
                  <figure key={role} class={role}>
                    <figcaption>{titles[role]}</figcaption>
                    <Scores outcome={outcome} />
                    <Confusion counts={outcome.confusion} classes={classes} />
                  </figure>
                )
              );
            })}
          </div>
        </section>
      ))}
      <small>
        {measure} {t("Tested {time}.", { time: moment(report.created) })}
      </small>
    </>
  );
}

export function Cautions({ cautions }: { cautions: string[] }) {
  return cautions.map((caution) => (
    <p key={caution} class="caution">
      {caution}
    </p>
  ));
}

export function Verdict({ trial: { candidate, current, margin } }: { trial: Schemas["Trial"] }) {
  const gain = candidate.score - current.score;
  const size = t("{number} points", { number: decimal(100 * Math.abs(gain), 1) });
  const chance =
    gain > 0
      ? t("{size} higher, which can be chance", { size })
      : t("{size} lower, which can be chance", { size });
  const near = gain ? chance : t("The same");
  const [tone, Icon, words] =
    Math.abs(gain) <= margin
      ? ["", Equal, near]
      : gain > 0
        ? ["good", TrendingUp, t("Better by {size}", { size })]
        : ["bad", TrendingDown, t("Worse by {size}", { size })];
  return (
    <span class={`version-mark ${tone}`}>
      <Icon size={14} aria-hidden />
      {words}
    </span>
  );
}

export function Scores({ outcome: { score, figures } }: { outcome: Outcome }) {
  return (
    <>
      <data value={score} style={{ "--share": score }}>
        <small>{t("Score")}</small> {share(score)}
      </data>
      <dl>
        {figures.map(({ label, value, unit }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{unit ? `${measure(value)} ${unit}` : share(value)}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

/** Each cell is shaded by its share of the row. Mistakes differ in hue, and lie off the diagonal. */
function Confusion({ counts, classes }: { counts: number[][]; classes: string[] }) {
  return (
    <table aria-label={t("Answers, by true class")}>
      <thead>
        <tr>
          <td />
          {classes.map((name) => (
            <th key={name} scope="col">
              {t("Said {name}", { name: name.toLowerCase() })}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {counts.map((row, real) => (
          <tr key={classes[real]}>
            <th scope="row">{t("Is {name}", { name: classes[real]?.toLowerCase() })}</th>
            {row.map((cell, said) => (
              <td
                key={classes[said]}
                class={said === real ? "right" : "wrong"}
                style={{ "--share": cell / (row.reduce((sum, each) => sum + each) || 1) }}
              >
                {count(cell)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
