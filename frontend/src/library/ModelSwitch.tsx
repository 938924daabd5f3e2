import { count } from "../format";
import { library } from "../state/library";
import { NONE, showsModels, update } from "../state/route";

/** The map's legend for located models, which also hides them. */
export function ModelSwitch() {
  const located = library.value?.located;
  if (!located) return null;
  return (
    <section>
      <label class="tick model-switch">
        <input
          type="checkbox"
          checked={showsModels.value}
          onChange={() => update({ models: showsModels.value ? NONE : null })}
        />
        <span class="ring" />
        3D models
        <data value={located}>{count(located)}</data>
      </label>
    </section>
  );
}
