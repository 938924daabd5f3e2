import { History, Map as MapIcon, Pencil, RefreshCw, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Layer } from "../api/client";
import { ConnectButton, ConnectLayer } from "../connect/ConnectDialog";
import { HistoryDialog } from "../corrections/HistoryDialog";
import { UpdateButton } from "../editions/UpdateButton";
import { moment } from "../format";
import { t, tn } from "../i18n";
import { Button, Facts } from "../shell/controls";
import { Link } from "../shell/Link";
import { allCollections, dated } from "../state/collections";
import { allLayers, layers } from "../state/layers";
import { mapOf } from "../state/route";
import { sizeOf } from "./contents";
import { ClassifyDialog, DeleteDialog, EditDialog, FlawsDialog } from "./layerDialogs";

export function LayerCard({ layer }: { layer: Layer }) {
  const [Open, setOpen] = useState<typeof EditDialog>();
  const opens = (dialog: typeof EditDialog) => () => setOpen(() => dialog);
  const hasBuildings = layer.holds === "buildings";
  const users = layers.value.filter(({ surroundings }) => surroundings.includes(layer.id));
  const onMap = hasBuildings ? layer : users[0];
  return (
    <article class="card layer" aria-label={layer.name}>
      <header>
        <h3>{layer.name}</h3>
        <small>{sizeOf(layer)}</small>
        {hasBuildings && <ConnectButton onClick={opens(ConnectLayer)} />}
        {onMap && (
          <Link class="button primary" href={mapOf(onMap.id)}>
            <MapIcon size={16} aria-hidden />
            {t("Show on map")}
          </Link>
        )}
      </header>
      <Facts
        rows={[
          [t("Source"), sourceOf(layer)],
          [t("Updated from"), layer.edition],
          [t("Detector"), layer.detection?.version],
          [t("Coordinates"), layer.crs_name],
          ...(hasBuildings ? restsOn(layer) : serves(layer, users)),
          [t("Attribution"), layer.attribution],
          [
            t("Flaws"),
            layer.flaw_count > 0 && (
              <button type="button" class="link" onClick={opens(FlawsDialog)}>
                {tn(
                  "{count} feature repaired or skipped",
                  "{count} features repaired or skipped",
                  layer.flaw_count,
                )}
              </button>
            ),
          ],
        ]}
      />
      <footer>
        {hasBuildings && (
          <Button class="for-editors" icon={RefreshCw} onClick={opens(ClassifyDialog)}>
            {layer.classification ? t("Classify again") : t("Classify")}
          </Button>
        )}
        {hasBuildings && layer.file && <UpdateButton layer={layer} />}
        <Button class="for-editors" icon={Pencil} onClick={opens(EditDialog)}>
          {t("Edit")}
        </Button>
        <Button icon={History} onClick={opens(HistoryDialog)}>
          {t("History")}
        </Button>
        <Button class="for-editors" icon={Trash2} onClick={opens(DeleteDialog)}>
          {t("Delete")}
        </Button>
      </footer>
      {Open && <Open layer={layer} onClose={() => setOpen(undefined)} />}
    </article>
  );
}

type Rows = [string, string | null | undefined][];

function restsOn(layer: Layer): Rows {
  const { classification, context, surroundings } = layer;
  const nameOf = (id: number | null) =>
    id === layer.id
      ? t("Its own roads, POIs and land use")
      : allLayers.value?.find((other) => other.id === id)?.name;
  return [
    [t("Context"), [context, ...surroundings].map(nameOf).filter(Boolean).join("; ") || t("None")],
    [t("Night light"), layer.night_light],
    [
      t("Classified"),
      classification
        ? `${moment(classification.created)}. ${classification.use_basis}`
        : t("Not yet"),
    ],
  ];
}

function serves(layer: Layer, users: Layer[]): Rows {
  const names = users.map(({ name }) => name).join("; ");
  return [
    [t("Categories from"), layer.columns.use],
    [t("Used for"), names || t("Nothing yet. Any buildings on this ground will use it.")],
  ];
}

function sourceOf({ detection, file, format, created }: Layer): string {
  const time = moment(created);
  if (!detection) return t("{file} ({format}), imported {time}", { file, format, time });
  const collection = allCollections.value?.find(({ id }) => id === detection.collection);
  const imagery = collection ? dated(collection) : t("Imagery that has since been deleted");
  return detection.complete
    ? t("{imagery}, detected {time}", { imagery, time })
    : t("{imagery}, detected {time} (unfinished)", { imagery, time });
}
