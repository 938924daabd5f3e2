import type { MultiPolygon, Polygon } from "geojson";
import { LocateFixed, X } from "lucide-preact";
import type { Building, Layer } from "../api/client";
import { type Field, swatch } from "../config";
import { count, day, moment, probability } from "../format";
import { BuildingModels } from "../library/BuildingModels";
import { FindLookalikes } from "../lookalikes/FindLookalikes";
import { Dot, Facts, IconButton } from "../shell/controls";
import { update } from "../state/route";
import { Residents } from "../summary/Residents";
import { NearbyPlaces } from "../surroundings/NearbyPlaces";
import type { Canvas } from "./canvas";
import { Outline } from "./Outline";

const SHAPES_SHOWN = 3;
const ORIGINS: Record<string, string> = {
  recorded: "Recorded",
  corrected: "Corrected",
  predicted: "Predicted",
};

interface Props {
  building: Building;
  layer: Layer;
}

const from = (value: unknown, origin: string) =>
  value ? (
    <>
      {String(value)} <small>{origin}</small>
    </>
  ) : null;

export function BuildingPanel({
  building,
  layer,
  canvas,
  onLocate,
}: Props & { canvas?: Canvas; onLocate(): void }) {
  const { name, address, source_id, floors, courtyards, attributes } = building;
  const { columns, detection } = layer;
  return (
    <aside class="panel right" aria-label="Selected building">
      <header>
        <h2>{name || address || `Building ${source_id}`}</h2>
        <IconButton label="Zoom to the building" icon={LocateFixed} onClick={onLocate} />
        <IconButton label="Close" icon={X} onClick={() => update({ building: null })} />
      </header>
      <section>
        <Outline
          geometry={building.geometry as Polygon | MultiPolygon}
          colour={swatch("use", building.use).colour}
        />
        <Facts
          rows={[
            [
              "Id",
              !detection && from(source_id, columns.id ? `from ${columns.id}` : "from the file"),
            ],
            ["Address", from(address, "recorded")],
            ["Floors", from(floors, "recorded")],
            ["Area", from(`${count(building.area_m2)} m²`, "measured")],
            ["Courtyards", from(courtyards, "measured")],
          ]}
        />
      </section>
      {detection && <Detected confidence={building.detection_confidence ?? 0} {...detection} />}
      <Use building={building} layer={layer} />
      <Residents building={building} layer={layer} />
      <Shape building={building} />
      <FindLookalikes building={building} layer={layer} />
      <NearbyPlaces building={building} canvas={canvas} />
      {!detection && (
        <section>
          <h3>Attributes in {layer.file}</h3>
          <Facts rows={attributes.map(({ name, value }) => [name, String(value)])} />
          {attributes.length === 0 && <p class="muted">The file has none for this building.</p>}
        </section>
      )}
      <BuildingModels key={building.id} building={building.id} />
    </aside>
  );
}

function Detected(props: { confidence: number; date: string | null; version: string }) {
  const { confidence, date, version } = props;
  return (
    <section aria-label="Detection">
      <h3>Outline</h3>
      <p class="verdict">
        Detected
        <span class="badge predicted">Predicted</span>
      </p>
      <ul class="classes plain">
        <Share label="Confidence that it is a building" colour="var(--accent)" share={confidence} />
      </ul>
      <p class="muted">
        Model {version}
        {date && `, in imagery of ${day(date)}`}
      </p>
    </section>
  );
}

function Use({ building, layer }: Props) {
  const { use, use_source, use_type, p_residential, reasons, classification, attributes } =
    building;
  const recorded = attributes.find(
    ({ name }) => name.toLowerCase() === layer.columns.use?.toLowerCase(),
  );
  return (
    <section aria-label="Use">
      <Verdict title="Use" field="use" value={use} origin={use_source} />
      {use_source === "recorded" && recorded && (
        <p class="muted">
          The file says {recorded.name} = {String(recorded.value)}.
        </p>
      )}
      <Facts rows={[["Type", from(use_type, building.use_type_source)]]} />
      {classification && p_residential !== null && (
        <>
          {use_source !== "predicted" && <p class="muted">For comparison, the model estimates:</p>}
          <Probabilities
            field="use"
            values={[
              ["residential", p_residential],
              ["non_residential", 1 - p_residential],
            ]}
          />
          <ul class="use-reasons" aria-label="The model's reasons">
            {reasons.map((reason) => (
              <li key={reason}>It {reason}.</li>
            ))}
          </ul>
          <p class="muted">
            Model {classification.use_version}, {moment(classification.created)}
          </p>
        </>
      )}
    </section>
  );
}

function Shape({
  building: { shape, shape_probabilities, classification },
}: {
  building: Building;
}) {
  const likeliest = Object.entries(shape_probabilities).sort(([, a], [, b]) => b - a);
  return (
    <section aria-label="Shape">
      <Verdict title="Shape" field="shape" value={shape} origin={shape && "predicted"} />
      <Probabilities field="shape" values={likeliest.slice(0, SHAPES_SHOWN)} />
      {classification && <p class="muted">Model {classification.shape_version}</p>}
    </section>
  );
}

function Verdict(props: { title: string; field: Field; value: string; origin: string }) {
  const { label, colour } = swatch(props.field, props.value);
  return (
    <>
      <h3>{props.title}</h3>
      <p class="verdict">
        <Dot colour={colour} />
        {label}
        {props.origin && <span class={`badge ${props.origin}`}>{ORIGINS[props.origin]}</span>}
      </p>
    </>
  );
}

function Probabilities({ field, values }: { field: Field; values: [string, number][] }) {
  return (
    <ul class="classes plain">
      {values.map(([value, share]) => (
        <Share key={value} {...swatch(field, value)} share={share} />
      ))}
    </ul>
  );
}

function Share({ label, colour, share }: { label: string; colour: string; share: number }) {
  return (
    <li style={{ "--colour": colour, "--share": share }}>
      <span>{label}</span>
      <data value={share}>{probability(share)}</data>
    </li>
  );
}
