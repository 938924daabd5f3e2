import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { Tabs } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { pictureView } from "../state/route";
import { searchByPicture } from "./queries";
import { closed, EMPTY, SketchPad } from "./SketchPad";
import { pictureOf } from "./sketch";

export const VIEWS = [
  { value: "top", label: "From above" },
  { value: "side", label: "From the side" },
];

/** Outlives the dialog, so that a sketch can be changed and tried again. */
const sketch = signal(EMPTY);

export function SketchDialog({ onClose }: { onClose(): void }) {
  const [view, setView] = useState<string>(pictureView.value);
  const { shapes } = closed(sketch.value);
  const run = async () => searchByPicture(await pictureOf(shapes), view);
  return (
    <Dialog
      title="Sketch a building"
      onClose={onClose}
      action={{ label: "Find similar", run, disabled: shapes.length === 0 }}
    >
      <Tabs label="Seen" value={view} options={VIEWS} onChange={setView} />
      <SketchPad
        value={sketch.value}
        onChange={(drawn) => {
          sketch.value = drawn;
        }}
      />
      <p class="muted">
        Draw round the building, or click its corners and then the first one again. An outline
        inside it makes {view === "top" ? "a courtyard" : "an opening"}. By keyboard: arrows move,
        Space adds a corner and Enter ends.
      </p>
    </Dialog>
  );
}
