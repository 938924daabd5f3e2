import { LocateFixed, X } from "lucide-preact";
import type { Building, Layer } from "../api/client";
import { swatch } from "../config";
import { BuildingHistory } from "../corrections/BuildingHistory";
import { CorrectShape, CorrectUse } from "../corrections/CorrectBuilding";
import { t } from "../i18n";
import { BuildingModels } from "../library/BuildingModels";
import { FindLookalikes } from "../lookalikes/FindLookalikes";
import { StandingButtons, StandingNotice } from "../register/Standing";
import { IconButton } from "../shell/controls";
import { update } from "../state/route";
import { Residents } from "../summary/Residents";
import { NearbyPlaces } from "../surroundings/NearbyPlaces";
import type { Canvas } from "./canvas";
import { type Footprint, Outline } from "./Outline";
import { Attributes, BuildingFacts, Detected, Shape, titleOf, Use } from "./verdicts";

interface Props {
  building: Building;
  layer: Layer;
  canvas?: Canvas;
  onLocate(): void;
}

export function BuildingPanel({ building, layer, canvas, onLocate }: Props) {
  const { detection } = layer;
  const stands = !building.retired;
  const history = (
    <BuildingHistory key={`history ${building.id}`} building={building} layer={layer} />
  );
  return (
    // The key scrolls back to the top, where a retired building says that it is one.
    <aside key={stands} class="panel right" aria-label={t("Selected building")}>
      <header>
        <h2>{titleOf(building)}</h2>
        <IconButton label={t("Zoom to the building")} icon={LocateFixed} onClick={onLocate} />
        <IconButton label={t("Close")} icon={X} onClick={() => update({ building: null })} />
      </header>
      <section>
        <StandingNotice key={building.id} building={building} />
        <Outline
          geometry={building.geometry as Footprint}
          other={building.proposed_outline as Footprint | null}
          colour={swatch("use", building.use).colour}
        />
        <BuildingFacts building={building} layer={layer} />
        {stands && <FindLookalikes building={building} />}
        <StandingButtons building={building} />
      </section>
      {!stands && history}
      {detection && !building.made_here && (
        <Detected confidence={building.detection_confidence ?? 0} {...detection} />
      )}
      <Use building={building} layer={layer}>
        {stands && <CorrectUse building={building} />}
      </Use>
      {stands && <Residents building={building} layer={layer} />}
      <Shape building={building}>{stands && <CorrectShape building={building} />}</Shape>
      {stands && history}
      <NearbyPlaces building={building} canvas={canvas} />
      <Attributes building={building} layer={layer} />
      {stands && <BuildingModels key={building.id} building={building.id} />}
    </aside>
  );
}
