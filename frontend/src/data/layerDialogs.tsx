/** What can be done to a layer, a dialog each. */

import { useState } from "preact/hooks";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { upload } from "../api/upload";
import { useAnswer } from "../api/useAnswer";
import { Field, Problem, Progress, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { track } from "../state/jobs";
import { editLayer } from "../state/layers";
import { ContextChoice } from "./ContextChoice";
import { sizeOf } from "./contents";
import { Flaws } from "./Flaws";

interface Props {
  layer: Layer;
  onClose(): void;
}

const longPage = (layer: Layer) => ({ params: { path: { id: layer.id }, query: { limit: 1000 } } });

export function ClassifyDialog({ layer, onClose }: Props) {
  const [changes, setChanges] = useState<Schemas["SurroundingsRequest"]>({});
  const [raster, setRaster] = useState<File>();
  const [sent, setSent] = useState(0);

  async function run() {
    const body = raster
      ? { ...changes, night_light: await upload(raster, { onProgress: setSent }) }
      : changes;
    track(await call(api.POST("/api/layers/{id}/classify/", { ...byId(layer.id), body })));
  }

  return (
    <Dialog title={`Classify ${layer.name}`} onClose={onClose} action={{ label: "Classify", run }}>
      <p>Predictions are made afresh. Recorded and corrected uses stay as they are.</p>
      <ContextChoice
        bounds={layer.bounds}
        value={changes.context === undefined ? layer.context : changes.context}
        onChange={(context) => setChanges({ ...changes, context })}
      />
      <Field
        label="Night light"
        hint="A GeoTIFF of radiance, such as VIIRS, in any coordinate system. It can count only where the layer records enough uses to learn from."
      >
        <input
          type="file"
          accept=".tif,.tiff"
          onChange={(event) => setRaster(event.currentTarget.files?.[0])}
        />
      </Field>
      {layer.night_light && !raster && (
        <label class="tick">
          <input
            type="checkbox"
            checked={changes.night_light !== null}
            onChange={({ currentTarget }) =>
              setChanges({ ...changes, night_light: currentTarget.checked ? undefined : null })
            }
          />
          Keep {layer.night_light}
        </label>
      )}
      {raster && sent > 0 && sent < raster.size && (
        <Progress label="Uploading" done={sent / raster.size} />
      )}
    </Dialog>
  );
}

export function EditDialog({ layer, onClose }: Props) {
  const [name, setName] = useState(layer.name);
  const [attribution, setAttribution] = useState(layer.attribution ?? "");
  const run = () => editLayer(layer, { name, attribution });
  return (
    <Dialog title={`Edit ${layer.name}`} onClose={onClose} action={{ label: "Save", run }}>
      <Text label="Layer name" required value={name} onChange={setName} />
      <Text label="Attribution" value={attribution} onChange={setAttribution} />
    </Dialog>
  );
}

export function DeleteDialog({ layer, onClose }: Props) {
  const run = () => editLayer(layer, { deleted: true });
  return (
    <Dialog title={`Delete ${layer.name}?`} onClose={onClose} action={{ label: "Delete", run }}>
      <p>
        Its {sizeOf(layer)} will leave the map for everyone
        {layer.holds !== "buildings" && ", and the buildings there will be classified again"}. You
        can restore the layer at the foot of this page.
      </p>
    </Dialog>
  );
}

export function FlawsDialog({ layer, onClose }: Props) {
  const { value, error } = useAnswer(layer.id, () =>
    call(api.GET("/api/layers/{id}/flaws/", longPage(layer))),
  );
  return (
    <Dialog title={`Flaws in ${layer.file}`} onClose={onClose}>
      {value && <Flaws flaws={value.results} total={value.count} />}
      <Problem>{error?.message}</Problem>
    </Dialog>
  );
}
