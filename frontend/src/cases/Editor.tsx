import { Check, PenTool, Undo2 } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api/useAnswer";
import type { Canvas } from "../map/canvas";
import type { Footprint } from "../map/Outline";
import { Button, Problem } from "../shell/controls";
import type { Sketch } from "./sketch";

const HOW_TO_DRAW =
  "Click each corner, then the first one again. By keyboard: arrows move, Space adds a corner.";
const HOW_TO_EDIT =
  "Drag a corner, or the dot on a wall. Right-click removes a corner, and Alt stops the snapping. " +
  "Arrows move the outline, or the corner that Tab has reached.";

interface Props {
  canvas: Canvas;
  /** With none, it begins by drawing. */
  outline?: Footprint;
  neighbours: Footprint[];
  onDone(outline: Footprint): void;
  onCancel(): void;
}

/** The tools for an outline, over the map on which it is edited. */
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
  const undo = () => goTo(steps.slice(0, Math.max(steps.length - 1, 1)));
  const finish = () => latest && onDone(latest);

  useEffect(() => {
    const commands: Record<string, () => void> = {
      D: drawAnew,
      U: undo,
      ENTER: finish,
      ESCAPE: onCancel,
    };
    function onKey({ key, target, repeat, ctrlKey, metaKey }: KeyboardEvent) {
      const isOnMap = canvas.map.getContainer().contains(target as Node);
      if (repeat || ctrlKey || metaKey || !(isOnMap || key === "Escape")) return;
      commands[key.toUpperCase()]?.();
    }
    addEventListener("keydown", onKey, true);
    return () => removeEventListener("keydown", onKey, true);
  });

  return (
    <section class="card outline-tools" aria-label="Outline" aria-busy={!library}>
      <p aria-live="polite">{latest ? HOW_TO_EDIT : HOW_TO_DRAW}</p>
      <div class="buttons">
        <Button class="primary" icon={Check} disabled={!latest} onClick={finish}>
          Done <kbd aria-hidden>Enter</kbd>
        </Button>
        <Button icon={PenTool} onClick={drawAnew}>
          Draw anew <kbd aria-hidden>D</kbd>
        </Button>
        <Button icon={Undo2} disabled={steps.length < 2} onClick={undo}>
          Step back <kbd aria-hidden>U</kbd>
        </Button>
        <Button onClick={onCancel}>
          Cancel <kbd aria-hidden>Esc</kbd>
        </Button>
      </div>
      <Problem>{error && "The drawing tools could not be loaded. Reload the page."}</Problem>
    </section>
  );
}
