import type { Geometry } from "geojson";
import L from "leaflet";
import { Download, Lasso, Maximize, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { DropZone } from "../data/DropZone";
import { Button, Choice, IconButton, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { currentLayer, extracts, layers } from "../state/layers";
import { area, buildingId, classFilter, colour, go, mapOf, update } from "../state/route";
import { BuildingPanel } from "./BuildingPanel";
import type { Canvas } from "./canvas";
import { DownloadDialog } from "./DownloadDialog";
import { Legend } from "./Legend";
import { MapCanvas } from "./MapCanvas";
import { Search } from "./Search";
import { useArea, usePicking, useView } from "./useMapControls";

export function MapPage() {
  const layer = currentLayer.value;
  if (layer) return <LayerMap layer={layer} />;
  return (
    <main class="page welcome">
      {layers.value.length > 0 ? (
        <>
          <h1>That layer is not here</h1>
          <p>
            It may have been deleted. <Link href="/data/">Find or restore it under Data.</Link>
          </p>
        </>
      ) : (
        <>
          <h1>Start with your buildings</h1>
          <p>Eaves gives each footprint its shape and its use, and puts them on a map.</p>
          <DropZone />
        </>
      )}
    </main>
  );
}

function LayerMap({ layer }: { layer: Layer }) {
  const [canvas, setCanvas] = useState<Canvas>();
  const [drawing, setDrawing] = useState(false);
  const [downloading, setDownloading] = useState(false);
  useView(canvas, layer);
  useArea(canvas, drawing, () => setDrawing(false));
  usePicking(canvas, !drawing);

  const id = Number(buildingId.value);
  const selected = useAnswer([id, layer.revision], async (signal) =>
    id ? call(api.GET("/api/buildings/{id}/", { ...byId(id), signal })) : undefined,
  );
  const building = id && selected.value?.layer === layer.id ? selected.value : undefined;
  const outline = building?.geometry as Geometry | undefined;

  // A building found by search is brought into view. One that was clicked is there already.
  const sought = useRef(0);
  const reveal = () => outline && canvas?.fit(boundsOf(outline), { maxZoom: 18 });
  useEffect(() => {
    if (building?.id !== sought.current) return;
    sought.current = 0;
    reveal();
  }, [building]);
  function seek(found: number) {
    if (found === building?.id) reveal();
    else sought.current = found;
    update({ building: found });
  }

  return (
    <main class={`map-page ${drawing ? "drawing" : ""}`}>
      <aside class="panel left" aria-label="Layer and legend">
        <section class="layer-choice">
          <Choice
            label="Layer"
            value={String(layer.id)}
            options={layers.value.map(({ id, name }) => ({ value: String(id), label: name }))}
            onChange={(value) => go(mapOf(Number(value)))}
          />
          <IconButton
            label="Zoom to the layer"
            icon={Maximize}
            onClick={() => canvas?.fit(layer.bounds)}
          />
        </section>
        <Legend layer={layer} />
        <section class="actions">
          {area.value && !drawing ? (
            <Button icon={X} onClick={() => update({ area: null })}>
              Clear area
            </Button>
          ) : (
            <Button icon={drawing ? X : Lasso} onClick={() => setDrawing(!drawing)}>
              {drawing ? "Stop drawing" : "Draw area"}
            </Button>
          )}
          <Button class="primary" icon={Download} onClick={() => setDownloading(true)}>
            Download
          </Button>
        </section>
      </aside>

      <div class="stage">
        <MapCanvas
          label="Map"
          credits={layer.credits}
          onReady={setCanvas}
          scene={{
            context: backgroundOf(layer),
            buildings: { layer, colour: colour.value, filter: classFilter.value },
            highlight: outline,
          }}
        />
        {drawing ? (
          <p class="hint card">
            Click each corner, then the first one again. By keyboard: arrows move, Space adds a
            corner and Enter ends.
          </p>
        ) : (
          <Search key={layer.id} layer={layer} onPick={seek} />
        )}
        {selected.error && (
          <Problem>That building could not be shown. {selected.error.message}</Problem>
        )}
      </div>

      {building && <BuildingPanel building={building} layer={layer} onLocate={reveal} />}
      {/* Keeps the panel's room, so that a link's view is centred as its sender saw it. */}
      {id > 0 && !building && selected.loading && <div class="panel right" />}
      {downloading && <DownloadDialog layer={layer} onClose={() => setDownloading(false)} />}
    </main>
  );
}

function backgroundOf(layer: Layer): number | null {
  const extract = (id: number | null) => extracts.value.find((each) => each.id === id);
  return (extract(layer.context) ?? extract(layer.id))?.id ?? null;
}

function boundsOf(outline: Geometry): number[] {
  return L.geoJSON(outline).getBounds().toBBoxString().split(",").map(Number);
}
