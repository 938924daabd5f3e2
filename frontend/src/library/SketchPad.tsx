import { Eraser, Undo2 } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "../shell/controls";
import { HEIGHT, type Point, type Shape, WIDTH, withOutline } from "./sketch";

const GRID_PIXELS = 20;
/** A pen that moves less than this has not moved, and a click this near a corner is on it. */
const REACH_PIXELS = 9;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export interface Sketch {
  shapes: Shape[];
  /** The corners of the outline that is still being drawn. */
  draft: Point[];
}

export const EMPTY: Sketch = { shapes: [], draft: [] };

export const closed = ({ shapes, draft }: Sketch): Sketch => ({
  shapes: withOutline(shapes, draft),
  draft: [],
});

const isNear = (a: Point, b?: Point) => b && Math.hypot(a[0] - b[0], a[1] - b[1]) < REACH_PIXELS;
const clamp = (value: number, limit: number) => Math.round(Math.min(Math.max(value, 0), limit));
const onPaper = (x: number, y: number): Point => [clamp(x, WIDTH), clamp(y, HEIGHT)];

export function SketchPad({ value, onChange }: { value: Sketch; onChange(value: Sketch): void }) {
  const { shapes, draft } = value;
  const [pen, setPen] = useState<Point>([WIDTH / 2, HEIGHT / 2]);
  const extend = (point: Point) => onChange({ shapes, draft: [...draft, point] });
  const close = () => onChange(closed(value));
  const endsOutline = (point: Point) =>
    draft.length > 2 && (isNear(point, draft[0]) || isNear(point, draft.at(-1)));
  const addCorner = (point: Point) => (endsOutline(point) ? close() : extend(point));
  const undo = () =>
    onChange(
      draft.length > 0
        ? { shapes, draft: draft.slice(0, -1) }
        : { shapes: shapes.slice(0, -1), draft },
    );

  function pointOf({ currentTarget, clientX, clientY }: PointerEvent): Point {
    const { left, top, width } = (currentTarget as Element).getBoundingClientRect();
    return onPaper(((clientX - left) * WIDTH) / width, ((clientY - top) * WIDTH) / width);
  }
  const cornersAtPress = useRef(0);
  function onPointerDown(event: PointerEvent) {
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    cornersAtPress.current = draft.length;
    addCorner(pointOf(event));
  }
  function onPointerMove(event: PointerEvent) {
    const point = pointOf(event);
    setPen(point);
    if (event.buttons && draft.length > 0 && !isNear(point, draft.at(-1))) extend(point);
  }
  // An outline may take several strokes. It is done when one of them comes back to its start.
  function onPointerUp(event: PointerEvent) {
    const [start = pen] = draft;
    const [x, y] = pointOf(event);
    const isStroke = draft.length > cornersAtPress.current + 2;
    if (isStroke && Math.hypot(x - start[0], y - start[1]) < 2 * GRID_PIXELS) close();
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = ARROWS[event.key];
    if (step) setPen(onPaper(pen[0] + step[0] * GRID_PIXELS, pen[1] + step[1] * GRID_PIXELS));
    else if (event.key === " ") addCorner(pen);
    else if (event.key === "Enter") close();
    else if (event.key === "Backspace") undo();
    else return;
    event.preventDefault();
  }

  const isBlank = shapes.length + draft.length === 0;
  return (
    <div class="sketch">
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="application"
        aria-label={t("Sketch")}
        tabindex={0}
        {...{ onPointerDown, onPointerMove, onPointerUp, onKeyDown }}
      >
        {shapes.map(({ path, isOpening }) => (
          <path key={path} d={path} class={isOpening ? "opening" : "solid"} />
        ))}
        {draft[0] && (
          <>
            <polyline points={[...draft, pen].join(" ")} />
            <circle cx={draft[0][0]} cy={draft[0][1]} r={5} />
          </>
        )}
        <circle class="pen" cx={pen[0]} cy={pen[1]} r={6} />
      </svg>
      <div class="buttons">
        <Button icon={Undo2} disabled={isBlank} onClick={undo}>
          {t("Undo")}
        </Button>
        <Button icon={Eraser} disabled={isBlank} onClick={() => onChange(EMPTY)}>
          {t("Clear")}
        </Button>
      </div>
    </div>
  );
}
