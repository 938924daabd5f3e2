/** The frame of every queue: its progress, a map with the keys below it, and the evidence. */

import type { ComponentChildren } from "preact";
import { config } from "../config";
import { t, tn } from "../i18n";
import { Button, Problem } from "../shell/controls";
import { type Command, Keys } from "./Keys";
import type { Line } from "./useQueue";

interface Props {
  line: Line;
  /** The choice of layer and queue. */
  choices: ComponentChildren;
  /** How many cases are left, if the queue is meant to be finished. */
  left?: number;
  next: ComponentChildren;
  map: ComponentChildren;
  answers: Command[];
  finerAnswers: Command[];
  /** What helps to decide, and decides nothing. */
  tools?: Command[];
  /** Takes the place of the keys, while something else has the keyboard. */
  interlude?: ComponentChildren;
  skipLabel?: string;
  children: ComponentChildren;
}

export function Desk(props: Props) {
  const { line, choices, left, next, map, answers, finerAnswers, tools = [], children } = props;
  const { last, busy, loadingError } = line;
  const skip: Command = { key: "S", label: props.skipLabel ?? t("Skip"), run: line.skip };
  const undo = {
    key: "U",
    label: t("Undo"),
    run: line.undo,
    anyTime: true,
    disabled: !last || busy,
  };
  const switches = tools.filter((tool) => "pressed" in tool);
  const rows = config.user.canEdit
    ? [
        [...answers, skip, undo],
        [...finerAnswers, ...tools],
      ]
    : [[{ ...skip, label: t("Next") }, ...switches]];
  return (
    <main class="map-page review">
      <aside class="panel left" aria-label={t("Queue")}>
        {choices}
        <section>
          <p class="total" role="status">
            {tn("{count} answered", "{count} answered", line.answered)}
            {left !== undefined && `, ${tn("{count} left", "{count} left", left)}`}
          </p>
          {last && (
            <p class="muted">
              {t("Last: {answer}", { answer: last.answer?.words ?? t("Skipped") })}
            </p>
          )}
          {line.skipped > 0 && (
            <Button onClick={line.bringBackSkipped}>
              {tn("Bring back {count} skipped", "Bring back {count} skipped", line.skipped)}
            </Button>
          )}
        </section>
        {next}
      </aside>
      <div class="desk">
        <div class="stage">
          {map}
          <Problem>{loadingError?.message ?? line.error}</Problem>
        </div>
        {props.interlude || <Keys rows={rows} subject={busy ? undefined : line.current?.id} />}
      </div>
      <aside class="panel right" aria-label={t("Under review")}>
        {loadingError ? (
          <section>
            <Button onClick={line.retry}>{t("Try again")}</Button>
          </section>
        ) : (
          children
        )}
      </aside>
    </main>
  );
}
