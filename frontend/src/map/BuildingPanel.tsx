import type { MultiPolygon, Polygon } from "geojson";
import { LocateFixed, X } from "lucide-preact";
import type { Building, Layer } from "../api/client";
import { swatch } from "../config";
import { BuildingHistory } from "../corrections/BuildingHistory";
import { CorrectShape, CorrectUse } from "../corrections/CorrectBuilding";
import { BuildingModels } from "../library/BuildingModels";
import { FindLookalikes } from "../lookalikes/FindLookalikes";
import { IconButton } from "../shell/controls";
import { update } from "../state/route";
import { Residents } from "../summary/Residents";
import { NearbyPlaces } from "../surroundings/NearbyPlaces";
import type { Canvas } from "./canvas";
import { Outline } from "./Outline";
import { Attributes, BuildingFacts, Detected, Shape, titleOf, Use } from "./verdicts";

interface Props {
  building: Building;
  layer: Layer;
  canvas?: Canvas;
  onLocate(): void;
}

export function BuildingPanel({ building, layer, canvas, onLocate }: Props) {
  const { detection } = layer;
  return (
    <aside class="panel right" aria-label="Selected building">
      <header>
        <h2>{titleOf(building)}</h2>
        <IconButton label="Zoom to the building" icon={LocateFixed} onClick={onLocate} />
        <IconButton label="Close" icon={X} onClick={() => update({ building: null })} />
      </header>
      <section>
        <Outline
          geometry={building.geometry as Polygon | MultiPolygon}
          colour={swatch("use", building.use).colour}
        />
        <BuildingFacts building={building} layer={layer} />
        <FindLookalikes building={building} />
      </section>
      {detection && <Detected confidence={building.detection_confidence ?? 0} {...detection} />}
      <Use building={building} layer={layer}>
        <CorrectUse building={building} />
      </Use>
      <Residents building={building} layer={layer} />
      <Shape building={building}>
        <CorrectShape building={building} />
      </Shape>
      <BuildingHistory key={`history ${building.id}`} building={building} layer={layer} />
      <NearbyPlaces building={building} canvas={canvas} />
      <Attributes building={building} layer={layer} />
      <BuildingModels key={building.id} building={building.id} />
    </aside>
  );
}
