import { Maximize } from "lucide-preact";
import { count } from "../format";
import { t } from "../i18n";
import type { Canvas } from "../map/canvas";
import { IconButton } from "../shell/controls";
import { library } from "../state/library";
import { NONE, showsModels, update } from "../state/route";

/** The map's legend for located models, which also hides them. */
export function ModelSwitch({ canvas }: { canvas?: Canvas }) {
  const { located = 0, bounds } = library.value ?? {};
  if (!bounds) return null;
  return (
    <section class="with-button">
      <label class="tick model-switch">
        <input
          type="checkbox"
          checked={showsModels.value}
          onChange={() => update({ models: showsModels.value ? NONE : null })}
        />
        <span class="ring" />
        {t("3D models")}
        <data value={located}>{count(located)}</data>
      </label>
      <IconButton
        label={t("Zoom to the models")}
        icon={Maximize}
        onClick={() => canvas?.fit(bounds)}
      />
    </section>
  );
}
