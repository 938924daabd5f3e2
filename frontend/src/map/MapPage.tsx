import type { Geometry } from "geojson";
import { Download, Lasso, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { CorrectSelection } from "../corrections/CorrectSelection";
import { picked } from "../corrections/picked";
import { DropZone } from "../data/DropZone";
import { rich, t } from "../i18n";
import { DetectDialog } from "../imagery/DetectDialog";
import { ImageryControls } from "../imagery/ImageryControls";
import { ImageryView } from "../imagery/ImageryView";
import { ModelPanel } from "../library/ModelPanel";
import { ModelSwitch } from "../library/ModelSwitch";
import { DrawLookalike } from "../lookalikes/FindLookalikes";
import { LookalikesPanel } from "../lookalikes/LookalikesPanel";
import { isSeeking } from "../lookalikes/question";
import { RegisterFilter } from "../register/RegisterFilter";
import { Button, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import {
  allCollections,
  currentImagery,
  type Imagery,
  imageries,
  versus,
} from "../state/collections";
import { drawing, type Purpose } from "../state/drawing";
import { currentLayer, layers, minConfidence } from "../state/layers";
import { library } from "../state/library";
import {
  area,
  buildingId,
  classFilter,
  colour,
  layerId,
  modelId,
  NONE,
  showsModels,
  update,
} from "../state/route";
import { AreaResidents } from "../summary/AreaResidents";
import { ImproveDialog } from "../training/dialogs";
import { PatchPanel } from "../training/PatchPanel";
import { PreviewPanel, previewedVersion } from "../training/panels";
import { showsPatches } from "../training/patches";
import { BuildingPanel } from "./BuildingPanel";
import { boxAround } from "./bounds";
import type { Canvas } from "./canvas";
import { backgroundOf, creditsOf } from "./context";
import { Detections } from "./Detections";
import { DownloadDialog } from "./DownloadDialog";
import { LayerControls } from "./LayerControls";
import { Legend } from "./Legend";
import { MapCanvas } from "./MapCanvas";
import { Search } from "./Search";
import { useCountries } from "./useCountries";
import { useArea, usePicking, useView } from "./useMapControls";

/** Each purpose that has a dialog comes back to it once its area is drawn. */
type DialogName = "download" | Purpose;

export function MapPage() {
  const layer = currentLayer.value;
  const imagery = currentImagery.value;
  const lacksLayer = !layer && ![NONE, ""].includes(layerId.value);
  const hasContent = layer || imagery || library.value?.located;
  if (hasContent && !lacksLayer) return <MapView layer={layer} imagery={imagery} />;
  if (!library.value) return null;
  return (
    <main class="page welcome">
      {lacksLayer ? (
        <>
          <h1>{t("That layer is not here")}</h1>
          <p>
            {t("It may have been deleted.")}{" "}
            <Link href="/data/">{t("Find or restore it under Data.")}</Link>
          </p>
        </>
      ) : layers.value.length > 0 || allCollections.value?.length ? (
        <>
          <h1>{t("The imagery cannot be shown")}</h1>
          <p>
            {t("It may still be being read, need an answer from you, or have been deleted.")}{" "}
            <Link href="/data/">{t("See how it stands under Data.")}</Link>
          </p>
        </>
      ) : (
        <>
          <h1>{t("Start with your buildings")}</h1>
          <p>
            {t(
              "Eaves gives each footprint its shape and its use. With no footprints, it finds them in your orthophotos.",
            )}
          </p>
          <DropZone />
        </>
      )}
    </main>
  );
}

function MapView({ layer, imagery }: { layer?: Layer; imagery?: Imagery }) {
  const [canvas, setCanvas] = useState<Canvas>();
  const [open, setOpen] = useState<DialogName>();
  const close = () => setOpen(undefined);
  useView(canvas);
  useCountries(canvas);
  useArea(canvas, setOpen);
  usePicking(canvas, !drawing.value && !showsPatches.value);

  const model = Number(modelId.value);
  const id = Number(buildingId.value);
  const selected = useAnswer([id, layer?.revision], async (signal) =>
    id ? call(api.GET("/api/buildings/{id}/", { ...byId(id), signal })) : undefined,
  );
  const building = id && selected.value?.layer === layer?.id ? selected.value : undefined;
  const outline = building?.geometry as Geometry | undefined;

  // A building found by search is brought into view. One that was clicked is there already.
  const sought = useRef(0);
  const reveal = () => outline && canvas?.fit(boxAround(outline), { maxZoom: 18 });
  useEffect(() => {
    if (building?.id !== sought.current) return;
    sought.current = 0;
    reveal();
  }, [building]);
  function seek(found: number) {
    if (found === building?.id) reveal();
    else sought.current = found;
    update({ building: found, model: null });
  }

  return (
    <main class={`map-page ${drawing.value ? "drawing" : ""}`}>
      {imagery && showsPatches.value ? (
        <PatchPanel key={imagery.id} imagery={imagery} canvas={canvas} />
      ) : imagery && previewedVersion.value ? (
        <PreviewPanel imagery={imagery} canvas={canvas} />
      ) : layer && isSeeking.value ? (
        <LookalikesPanel layer={layer} canvas={canvas} onPick={seek} />
      ) : (
        <LayerPanel
          layer={layer}
          imagery={imagery}
          canvas={canvas}
          onOpen={setOpen}
          onPick={seek}
        />
      )}

      <div class="stage">
        <MapCanvas
          label={t("Map")}
          credits={creditsOf(layer, imagery, versus.value === NONE ? undefined : versus.value)}
          onReady={setCanvas}
          scene={{
            context: backgroundOf(layer, imagery)?.id ?? null,
            buildings: layer && {
              layer,
              colour: colour.value,
              filter: classFilter.value,
              minConfidence: minConfidence.value,
              picked: picked.value,
            },
            overImagery: Boolean(imagery),
            highlight: outline,
            places:
              showsModels.value && library.value?.located
                ? { tiles: library.value.tiles, model }
                : undefined,
          }}
        />
        {canvas && <ImageryView canvas={canvas} />}
        {drawing.value ? (
          <p class="hint card">
            {t(
              "Click each corner, then the first one again. By keyboard: arrows move, Space adds a corner and Enter ends.",
            )}
          </p>
        ) : (
          layer && <Search key={layer.id} layer={layer} onPick={seek} />
        )}
        {selected.error && (
          <Problem>
            {t("That building could not be shown. {message}", { message: selected.error.message })}
          </Problem>
        )}
      </div>

      {layer && building && (
        <BuildingPanel building={building} layer={layer} canvas={canvas} onLocate={reveal} />
      )}
      {model > 0 && !id && <ModelPanel id={model} />}
      {/* Keeps the panel's room, so that a link's view is centred as its sender saw it. */}
      {id > 0 && !building && selected.loading && <div class="panel right" />}
      {open === "download" && layer && <DownloadDialog layer={layer} onClose={close} />}
      {open === "detection" && imagery && <DetectDialog imagery={imagery} onClose={close} />}
      {open === "training" && <ImproveDialog onClose={close} />}
    </main>
  );
}

interface LayerPanelProps {
  layer?: Layer;
  imagery?: Imagery;
  canvas?: Canvas;
  onOpen(dialog: DialogName): void;
  onPick(building: number): void;
}

function LayerPanel({ layer, imagery, canvas, onOpen, onPick }: LayerPanelProps) {
  const footprints = <Link href="/data/">{t("footprints under Data")}</Link>;
  return (
    <aside class="panel left" aria-label={t("Layer and legend")}>
      {layers.value.length > 0 && <LayerControls canvas={canvas} />}
      {layer?.detection && <Detections layer={layer} detection={layer.detection} />}
      {layer && <Legend layer={layer} />}
      {layer && <RegisterFilter layer={layer} onPick={onPick} />}
      {layer && <AreaResidents layer={layer} canvas={canvas} />}
      {layer && <CorrectSelection layer={layer} />}
      {layer && (
        <section>
          <DrawLookalike label={t("Find footprints by drawing one")} />
        </section>
      )}
      <ModelSwitch canvas={canvas} />
      {imageries.value.length > 0 && (
        <ImageryControls canvas={canvas} onDetect={() => onOpen("detection")} />
      )}
      {layers.value.length === 0 && (
        <section>
          <p class="muted">
            {t("There are no buildings yet.")}{" "}
            {imagery
              ? rich("Detect them in this imagery, or load {footprints}.", { footprints })
              : rich("Load {footprints}.", { footprints })}
          </p>
        </section>
      )}
      <section class="actions">
        <AreaButton />
        <Button
          class="primary"
          icon={Download}
          disabled={!layer}
          onClick={() => onOpen("download")}
        >
          {t("Download")}
        </Button>
      </section>
    </aside>
  );
}

function AreaButton() {
  const isDrawing = drawing.value && drawing.value !== "outline";
  if (area.value && !isDrawing) {
    return (
      <Button icon={X} onClick={() => update({ area: null })}>
        {t("Clear area")}
      </Button>
    );
  }
  const toggle = () => {
    drawing.value = isDrawing ? null : "selection";
  };
  return (
    <Button icon={isDrawing ? X : Lasso} onClick={toggle}>
      {isDrawing ? t("Stop drawing") : t("Draw area")}
    </Button>
  );
}
