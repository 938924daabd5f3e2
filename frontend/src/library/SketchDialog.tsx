import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { t } from "../i18n";
import { Tabs } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { pictureView } from "../state/route";
import { searchByPicture } from "./queries";
import { closed, EMPTY, SketchPad } from "./SketchPad";
import { pictureOf } from "./sketch";

export const VIEWS = [
  { value: "top", label: t("From above") },
  { value: "side", label: t("From the side") },
];

/** Outlives the dialog, so that a sketch can be changed and tried again. */
const sketch = signal(EMPTY);

export function SketchDialog({ onClose }: { onClose(): void }) {
  const [view, setView] = useState<string>(pictureView.value);
  const { shapes } = closed(sketch.value);
  const run = async () => searchByPicture(await pictureOf(shapes), view);
  return (
    <Dialog
      title={t("Sketch a building")}
      onClose={onClose}
      action={{ label: t("Find similar"), run, disabled: shapes.length === 0 }}
    >
      <Tabs label={t("Seen")} value={view} options={VIEWS} onChange={setView} />
      <SketchPad
        value={sketch.value}
        onChange={(drawn) => {
          sketch.value = drawn;
        }}
      />
      <p class="muted">
        {t("Draw round the building, or click its corners and then the first one again.")}{" "}
        {view === "top"
          ? t("An outline inside it makes a courtyard.")
          : t("An outline inside it makes an opening.")}{" "}
        {t("By keyboard: arrows move, Space adds a corner and Enter ends.")}
      </p>
    </Dialog>
  );
}
