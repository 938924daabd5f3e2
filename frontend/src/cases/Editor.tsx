import { useEffect, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import type { Canvas } from "../map/canvas";
import type { Footprint } from "../map/Outline";
import { type Command, Keys } from "../review/Keys";
import { Problem } from "../shell/controls";
import type { Sketch } from "./sketch";

const HOW_TO_DRAW = t(
  "Click each corner, then the first one again. By keyboard: arrows move, Space adds a corner.",
);
const HOW_TO_EDIT = t(
  "Drag a corner, or the dot on a wall. Right-click removes a corner, and Alt stops the snapping. Arrows move the outline, or the corner that Tab has reached.",
);

interface Props {
  canvas: Canvas;
  /** With none, it begins by drawing. */
  outline?: Footprint;
  neighbours: Footprint[];
  onDone(outline: Footprint): void;
  onCancel(): void;
}

/** The tools for an outline, under the map on which it is edited. */
export function Editor({ canvas, outline, neighbours, onDone, onCancel }: Props) {
  /** Each step so far. Undefined is a drawing that has been begun. */
  const [steps, setSteps] = useState([outline]);
  const latest = steps.at(-1);
  const sketch = useRef<Sketch>(undefined);
  const { value: library, error } = useAnswer("", () => import("./sketch"));
  useEffect(() => {
    const add = (step: Footprint) => setSteps((steps) => [...steps, step]);
    sketch.current = library?.startSketch(canvas.map, neighbours, add);
    sketch.current?.show(outline);
    return sketch.current?.stop;
  }, [library]);

  function goTo(next: typeof steps) {
    setSteps(next);
    sketch.current?.show(next.at(-1));
  }
  const drawAnew = () => goTo(latest ? [...steps, undefined] : steps);
  const commands: Command[] = [
    {
      key: "Enter",
      label: t("Done"),
      run: () => latest && onDone(latest),
      disabled: !latest,
      isMain: true,
    },
    { key: "D", label: t("Draw anew"), run: drawAnew },
    {
      key: "U",
      label: t("Step back"),
      run: () => goTo(steps.slice(0, -1)),
      disabled: steps.length < 2,
    },
    { key: "Escape", label: t("Cancel"), run: onCancel },
  ];
  return (
    <section class="outline-tools" aria-label={t("Outline")} aria-busy={!library}>
      <Keys rows={[commands.map((command) => ({ ...command, anyTime: true }))]} />
      <p aria-live="polite">{latest ? HOW_TO_EDIT : HOW_TO_DRAW}</p>
      <Problem>{error && t("The drawing tools could not be loaded. Reload the page.")}</Problem>
    </section>
  );
}
