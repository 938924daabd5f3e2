/** What is known and predicted of a building, for its panel and for the review. */

import type { ComponentChildren } from "preact";
import type { Building, Layer } from "../api/client";
import { type Field, swatch } from "../config";
import { capitalised } from "../corrections/describe";
import { count, day, moment, probability } from "../format";
import { Dot, Facts } from "../shell/controls";

const SHAPES_SHOWN = 3;

interface Props {
  building: Building;
  layer: Layer;
  /** A way to correct it. */
  children?: ComponentChildren;
}

export const titleOf = ({
  name,
  address,
  source_id,
}: Pick<Building, "name" | "address" | "source_id">) => name || address || `Building ${source_id}`;

const from = (value: unknown, origin: string) =>
  value ? (
    <>
      {String(value)} <small>{origin}</small>
    </>
  ) : null;

export function BuildingFacts({ building, layer: { columns, detection } }: Props) {
  const { source_id, address, floors, height_m, area_m2, courtyards } = building;
  const source = columns.id ? `from ${columns.id}` : "from the file";
  return (
    <Facts
      rows={[
        ["Id", !detection && from(source_id, building.made_here ? "made here" : source)],
        ["Address", from(address, "recorded")],
        ["Floors", from(floors, "recorded")],
        ["Height", height_m !== null && from(`${height_m.toFixed(1)} m`, "measured")],
        ["Area", from(`${count(area_m2)} m²`, "measured")],
        ["Courtyards", from(courtyards, "measured")],
      ]}
    />
  );
}

export function Attributes({ building: { attributes }, layer }: Props) {
  return layer.detection ? null : (
    <section>
      <h3>Attributes in {layer.file}</h3>
      <Facts rows={attributes.map(({ name, value }) => [name, String(value)])} />
      {attributes.length === 0 && <p class="muted">The file has none for this building.</p>}
    </section>
  );
}

export function Detected(props: { confidence: number; date: string | null; version: string }) {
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

export function Use({ building, layer, children }: Props) {
  const { use, use_source, use_type, recorded_use, p_residential, classification } = building;
  const recorded = building.attributes.find(
    ({ name }) => name.toLowerCase() === layer.columns.use?.toLowerCase(),
  );
  return (
    <section aria-label="Use">
      <Verdict title="Use" field="use" value={use} origin={use_source} />
      {recorded_use && (recorded || use_source === "corrected") && (
        <p class="muted">
          The file says{" "}
          {recorded ? `${recorded.name} = ${recorded.value}` : swatch("use", recorded_use).label}.
        </p>
      )}
      <Facts rows={[["Type", from(use_type, building.use_type_source)]]} />
      {children}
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
            {building.reasons.map((reason) => (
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

export function Shape({ building, children }: Omit<Props, "layer">) {
  const { shape, shape_source, shape_probabilities, classification } = building;
  const likeliest = Object.entries(shape_probabilities).sort(([, a], [, b]) => b - a);
  return (
    <section aria-label="Shape">
      <Verdict title="Shape" field="shape" value={shape} origin={shape_source} />
      {children}
      {classification && (
        <>
          {shape_source === "corrected" && (
            <p class="muted">For comparison, the model estimates:</p>
          )}
          <Probabilities field="shape" values={likeliest.slice(0, SHAPES_SHOWN)} />
          <p class="muted">Model {classification.shape_version}</p>
        </>
      )}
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
        {props.origin && <span class={`badge ${props.origin}`}>{capitalised(props.origin)}</span>}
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
