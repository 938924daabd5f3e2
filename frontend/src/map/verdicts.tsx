/** What is known and predicted of a building, for its panel and for the review. */

import type { ComponentChildren } from "preact";
import type { Building, Layer } from "../api/client";
import { type Field, swatch } from "../config";
import { labelOf, ORIGINS } from "../corrections/describe";
import { day, decimal, moment, probability, squareMetres } from "../format";
import { t } from "../i18n";
import { Dot, Facts } from "../shell/controls";

const SHAPES_SHOWN = 3;

interface Props {
  building: Building;
  layer: Layer;
  /** A way to correct it. */
  children?: ComponentChildren;
}

const BADGES: Record<string, string> = {
  recorded: t("Recorded"),
  predicted: t("Predicted"),
  corrected: t("Corrected"),
};

export const titleOf = ({
  name,
  address,
  source_id,
}: Pick<Building, "name" | "address" | "source_id">) =>
  name || address || t("Building {id}", { id: source_id });

const from = (value: unknown, origin?: string) =>
  value ? (
    <>
      {String(value)} <small>{origin}</small>
    </>
  ) : null;

export function BuildingFacts({ building, layer: { columns, detection } }: Props) {
  const { source_id, address, floors, height_m, area_m2, courtyards } = building;
  const source = columns.id ? t("from {source}", { source: columns.id }) : t("from the file");
  return (
    <Facts
      rows={[
        [t("Id"), !detection && from(source_id, building.made_here ? t("made here") : source)],
        [t("Address"), from(address, t("recorded"))],
        [t("Floors"), from(floors, t("recorded"))],
        [
          t("Height"),
          height_m !== null &&
            from(t("{number} m", { number: decimal(height_m, 1) }), t("measured")),
        ],
        [t("Area"), from(squareMetres(area_m2), t("measured"))],
        [t("Courtyards"), from(courtyards, t("measured"))],
      ]}
    />
  );
}

export function Attributes({ building: { attributes }, layer }: Props) {
  return layer.detection ? null : (
    <section>
      <h3>{t("Attributes in {file}", { file: layer.file })}</h3>
      <Facts rows={attributes.map(({ name, value }) => [name, String(value)])} />
      {attributes.length === 0 && <p class="muted">{t("The file has none for this building.")}</p>}
    </section>
  );
}

export function Detected(props: { confidence: number; date: string | null; version: string }) {
  const { confidence, date, version } = props;
  return (
    <section aria-label={t("Detection")}>
      <h3>{t("Outline")}</h3>
      <p class="verdict">
        {t("Detected")}
        <span class="badge predicted">{t("Predicted")}</span>
      </p>
      <ul class="classes plain">
        <Share
          label={t("Confidence that it is a building")}
          colour="var(--accent)"
          share={confidence}
        />
      </ul>
      <p class="muted">
        {date
          ? t("Model {version}, in imagery of {date}", { version, date: day(date) })
          : t("Model {version}", { version })}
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
    <section aria-label={t("Use")}>
      <Verdict title={t("Use")} field="use" value={use} origin={use_source} />
      {recorded_use && (recorded || use_source === "corrected") && (
        <p class="muted">
          {t("The file says {value}.", {
            value: recorded
              ? `${recorded.name} = ${recorded.value}`
              : swatch("use", recorded_use).label,
          })}
        </p>
      )}
      <Facts
        rows={[
          [
            t("Type"),
            from(
              use_type && labelOf("use_type", use_type).toLocaleLowerCase(),
              ORIGINS[building.use_type_source],
            ),
          ],
        ]}
      />
      {children}
      {classification && p_residential !== null && (
        <>
          {use_source !== "predicted" && (
            <p class="muted">{t("For comparison, the model estimates:")}</p>
          )}
          <Probabilities
            field="use"
            values={[
              ["residential", p_residential],
              ["non_residential", 1 - p_residential],
            ]}
          />
          <ul class="use-reasons" aria-label={t("The model's reasons")}>
            {building.reasons.map((reason) => (
              <li key={reason} lang="en">{`It ${reason}.`}</li>
            ))}
          </ul>
          <p class="muted">
            {t("Model {version}, {created}", {
              version: classification.use_version,
              created: moment(classification.created),
            })}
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
    <section aria-label={t("Shape")}>
      <Verdict title={t("Shape")} field="shape" value={shape} origin={shape_source} />
      {children}
      {classification && (
        <>
          {shape_source === "corrected" && (
            <p class="muted">{t("For comparison, the model estimates:")}</p>
          )}
          <Probabilities field="shape" values={likeliest.slice(0, SHAPES_SHOWN)} />
          <p class="muted">{t("Model {version}", { version: classification.shape_version })}</p>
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
        {props.origin && <span class={`badge ${props.origin}`}>{BADGES[props.origin]}</span>}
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
