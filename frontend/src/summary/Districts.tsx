import { Trash2, Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { FilePicker } from "../data/DropZone";
import { t } from "../i18n";
import { Button } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { loadLayers } from "../state/layers";
import type { Row } from "./classes";
import { DistrictTable } from "./DistrictTable";

interface Props {
  layer: Layer;
  breakdown: Schemas["Breakdown"];
  chosen?: Row;
}

export function Districts({ layer, breakdown, chosen }: Props) {
  const [removing, setRemoving] = useState(false);
  const { file } = breakdown;

  async function remove() {
    await call(api.DELETE("/api/layers/{id}/districts/", byId(layer.id)));
    await loadLayers();
  }

  return (
    <section class={`card summary-part ${file ? "" : "for-editors"}`} aria-label={t("Districts")}>
      <header>
        <h2>{t("Districts")}</h2>
        {file && <small>{t("from {source}", { source: file })}</small>}
        <FilePicker class={`for-editors ${file ? "button" : "button primary"}`}>
          <Upload size={16} aria-hidden />
          {file ? t("Replace boundaries") : t("Load boundaries")}
        </FilePicker>
        {file && (
          <Button class="for-editors" icon={Trash2} onClick={() => setRemoving(true)}>
            {t("Remove")}
          </Button>
        )}
      </header>
      {file ? (
        <DistrictTable layer={layer} breakdown={breakdown} chosen={chosen} />
      ) : (
        <p class="empty">
          {t(
            "Load or drop the boundaries of your wards, neighbourhoods or census areas to compare them. Any file of polygons will do. With a population for each, from a column or typed here, the estimates of residents add up to your own totals.",
          )}
        </p>
      )}
      {removing && (
        <Dialog
          title={t("Remove the districts?")}
          onClose={() => setRemoving(false)}
          action={{ label: t("Remove"), run: remove }}
        >
          <p>
            {t(
              "Their populations go with them, and residents are then estimated from the floor area a person.",
            )}
          </p>
        </Dialog>
      )}
    </section>
  );
}
