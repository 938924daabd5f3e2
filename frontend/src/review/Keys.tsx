/** Buttons that each have a key, and that never decide a case which nobody has had time to see. */

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Button } from "../shell/controls";

const LEAST_LOOK_MS = 400;

export interface Command {
  key: string;
  label: ComponentChildren;
  run(): void;
  disabled?: boolean;
  /** Whether it may run before the case has been looked at, or with none on show. */
  anyTime?: boolean;
  isMain?: boolean;
  /** For a switch: whether it is on. */
  pressed?: boolean;
}

/** `subject` is the case on show, if it can be decided now. */
export function Keys({ rows, subject }: { rows: Command[][]; subject?: number }) {
  const look = useLook(subject);
  const isReady = (command: Command) => !command.disabled && (command.anyTime || look.isDone);
  function press(command: Command) {
    if (isReady(command)) command.run();
    if (!command.anyTime) look.again(); // So a burst of presses, however long, decides one case.
  }

  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent) {
      const { key, repeat, ctrlKey, metaKey, altKey, target } = event;
      if (ctrlKey || metaKey || altKey) return;
      if ((target as Element).closest("dialog, select, [type=text], [type=number]")) return;
      if (repeat && key === "Enter") event.preventDefault(); // It would click a button again.
      if (key === "Enter" && (target as Element).closest("a, button, summary")) return;
      const command = rows.flat().find((each) => each.key.toUpperCase() === key.toUpperCase());
      if (!command) return;
      event.preventDefault();
      event.stopPropagation(); // Leaflet zooms out on 6.
      if (!repeat) press(command);
    }
    addEventListener("keydown", onKey, true);
    return () => removeEventListener("keydown", onKey, true);
  });

  return (
    <div class="keys">
      {rows.map((commands, row) => (
        <div key={row}>
          {commands.map((command) => (
            <Button
              key={command.key}
              class={command.isMain ? "primary" : ""}
              aria-pressed={command.pressed}
              aria-keyshortcuts={command.key}
              aria-disabled={!isReady(command)}
              onClick={() => press(command)}
            >
              {command.label}
              <kbd aria-hidden>{command.key}</kbd>
            </Button>
          ))}
        </div>
      ))}
    </div>
  );
}

/** Done once the subject has been on show for a moment, in which nothing was pressed. */
function useLook(subject?: number) {
  const [presses, setPresses] = useState(0);
  const [seen, setSeen] = useState("");
  const look = `${subject} ${presses}`;
  // An effect runs after the paint, so the time counts from when the case could be seen.
  useEffect(() => {
    if (subject === undefined) return;
    const timer = setTimeout(() => setSeen(look), LEAST_LOOK_MS);
    return () => {
      clearTimeout(timer);
      setSeen("");
    };
  }, [look]);
  return { isDone: seen === look, again: () => setPresses((presses) => presses + 1) };
}
