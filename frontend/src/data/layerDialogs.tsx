/** What can be done to a layer, a dialog each. */

import { useState } from "preact/hooks";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { upload } from "../api/upload";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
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
    <Dialog
      title={t("Classify {name}", { name: layer.name })}
      onClose={onClose}
      action={{ label: t("Classify"), run }}
    >
      <p>{t("Predictions are made afresh. Recorded and corrected uses stay as they are.")}</p>
      <ContextChoice
        bounds={layer.bounds}
        value={changes.context === undefined ? layer.context : changes.context}
        onChange={(context) => setChanges({ ...changes, context })}
      />
      <Field
        label={t("Night light")}
        hint={t(
          "A GeoTIFF of radiance, such as VIIRS, in any coordinate system. It can count only where the layer records enough uses to learn from.",
        )}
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
          {t("Keep {name}", { name: layer.night_light })}
        </label>
      )}
      {raster && sent > 0 && sent < raster.size && (
        <Progress label={t("Uploading")} done={sent / raster.size} />
      )}
    </Dialog>
  );
}

export function EditDialog({ layer, onClose }: Props) {
  const [name, setName] = useState(layer.name);
  const [attribution, setAttribution] = useState(layer.attribution ?? "");
  const run = () => editLayer(layer, { name, attribution });
  return (
    <Dialog
      title={t("Edit {name}", { name: layer.name })}
      onClose={onClose}
      action={{ label: t("Save"), run }}
    >
      <Text label={t("Layer name")} required value={name} onChange={setName} />
      <Text label={t("Attribution")} value={attribution} onChange={setAttribution} />
    </Dialog>
  );
}

export function DeleteDialog({ layer, onClose }: Props) {
  const run = () => editLayer(layer, { deleted: true });
  return (
    <Dialog
      title={t("Delete {name}?", { name: layer.name })}
      onClose={onClose}
      action={{ label: t("Delete"), run }}
    >
      <p>
        {layer.holds === "buildings"
          ? t("Its {contents} will leave the map for everyone.", { contents: sizeOf(layer) })
          : t(
              "Its {contents} will leave the map for everyone, and the buildings there will be classified again.",
              { contents: sizeOf(layer) },
            )}{" "}
        {t("You can restore the layer at the foot of this page.")}
      </p>
    </Dialog>
  );
}

export function FlawsDialog({ layer, onClose }: Props) {
  const { value, error } = useAnswer(layer.id, () =>
    call(api.GET("/api/layers/{id}/flaws/", longPage(layer))),
  );
  return (
    <Dialog title={t("Flaws in {file}", { file: layer.file })} onClose={onClose}>
      {value && <Flaws flaws={value.results} total={value.count} />}
      <Problem>{error?.message}</Problem>
    </Dialog>
  );
}
