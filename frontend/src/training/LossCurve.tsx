import { clock } from "../format";
import { t } from "../i18n";
import type { RunDetail } from "./trainings";

interface Props {
  curve: RunDetail["curve"];
  /** The time that the axis spans at least. */
  seconds?: number;
}

const HEADROOM = 1.1;

/** Only the line is stretched to the width of the page. Its labels are HTML, and keep their size. */
export function LossCurve({ curve, seconds = 0 }: Props) {
  const span = Math.max(seconds, ...curve.map((step) => step.seconds)) || 1;
  const top = HEADROOM * Math.max(...curve.map(({ loss }) => loss)) || 1;
  const points = curve.map(({ seconds, loss, stage }) => ({
    x: (100 * seconds) / span,
    y: 100 - (100 * loss) / top,
    stage,
  }));
  const stages = points.filter(({ stage }, at) => stage && stage !== points[at - 1]?.stage);
  const [first, last] = [curve[0], curve.at(-1)].map((step) =>
    step?.loss.toLocaleString(undefined, { maximumSignificantDigits: 3 }),
  );
  const tip = points.at(-1);
  return (
    <div class="loss-curve">
      <small>{t("Mistakes while learning (loss). Lower is better.")}</small>
      <div role="img" aria-label={t("The loss has gone from {first} to {last}", { first, last })}>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polyline points={points.map(({ x, y }) => `${x},${y}`).join(" ")} />
        </svg>
        {stages.map(({ x, stage }, at) => (
          <small
            key={x}
            style={{ left: `${at && x}%`, right: `${100 - (stages[at + 1]?.x ?? 100)}%` }}
          >
            {stage}
          </small>
        ))}
        <b style={{ left: `${tip?.x}%`, top: `${tip?.y}%` }}>{last}</b>
      </div>
      <p class="ends muted">
        <span>0</span>
        <span>{clock(span)}</span>
      </p>
    </div>
  );
}
