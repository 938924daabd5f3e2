import { History, Map as MapIcon, Pencil, RefreshCw, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Layer } from "../api/client";
import { counted, moment } from "../format";
import { Button, Facts } from "../shell/controls";
import { Link } from "../shell/Link";
import { allCollections, dated } from "../state/collections";
import { allLayers } from "../state/layers";
import { mapOf } from "../state/route";
import {
  ClassifyDialog,
  DeleteDialog,
  EditDialog,
  FlawsDialog,
  HistoryDialog,
} from "./layerDialogs";

export function LayerCard({ layer }: { layer: Layer }) {
  const [Open, setOpen] = useState<typeof EditDialog>();
  const opens = (dialog: typeof EditDialog) => () => setOpen(() => dialog);
  const { classification } = layer;
  const context = allLayers.value?.find((other) => other.id === layer.context);
  return (
    <article class="card layer" aria-label={layer.name}>
      <header>
        <h3>{layer.name}</h3>
        <small>{counted(layer.building_count, "building")}</small>
        <Link class="button primary" href={mapOf(layer.id)}>
          <MapIcon size={16} aria-hidden />
          Show on map
        </Link>
      </header>
      <Facts
        rows={[
          ["Source", sourceOf(layer)],
          ["Detector", layer.detection?.version],
          ["Coordinates", layer.crs_name],
          [
            "Context",
            context?.id === layer.id
              ? "Its own roads, POIs and land use"
              : (context?.name ?? "None"),
          ],
          ["Night light", layer.night_light],
          [
            "Classified",
            classification
              ? `${moment(classification.created)}. ${classification.use_basis}`
              : "Not yet",
          ],
          ["Attribution", layer.attribution],
          [
            "Flaws",
            layer.flaw_count > 0 && (
              <button type="button" class="link" onClick={opens(FlawsDialog)}>
                {counted(layer.flaw_count, "feature")} repaired or skipped
              </button>
            ),
          ],
        ]}
      />
      <footer>
        <Button icon={RefreshCw} onClick={opens(ClassifyDialog)}>
          {classification ? "Classify again" : "Classify"}
        </Button>
        <Button icon={Pencil} onClick={opens(EditDialog)}>
          Edit
        </Button>
        <Button icon={History} onClick={opens(HistoryDialog)}>
          History
        </Button>
        <Button icon={Trash2} onClick={opens(DeleteDialog)}>
          Delete
        </Button>
      </footer>
      {Open && <Open layer={layer} onClose={() => setOpen(undefined)} />}
    </article>
  );
}

function sourceOf({ detection, file, format, created }: Layer): string {
  if (!detection) return `${file} (${format}), imported ${moment(created)}`;
  const collection = allCollections.value?.find(({ id }) => id === detection.collection);
  const imagery = collection ? dated(collection) : "Imagery that has since been deleted";
  return `${imagery}, detected ${moment(created)}${detection.complete ? "" : " (unfinished)"}`;
}
