/** What a user says about a collection, wherever they are asked. */

import { useId } from "preact/hooks";
import { config } from "../config";
import { t } from "../i18n";
import { Choice, Field, Text } from "../shell/controls";
import { allCollections } from "../state/collections";
import { layers } from "../state/layers";
import type { Details } from "../state/transfers";

const ROLES: Record<string, string> = {
  red: t("Red"),
  green: t("Green"),
  blue: t("Blue"),
  nir: t("Near-infrared"),
  pan: t("Panchromatic"),
  alpha: t("Transparency"),
  none: t("Not used"),
};
const EPSG_CODE = /EPSG:\d+/;

export const bandNames = (roles: string[]) => roles.map((role) => ROLES[role]).join(", ");

/** From a list such as `red,green,blue`, or a short name such as `rgb`. */
export function rolesIn(bands: string): string[] {
  if (bands.includes(",") || bands in ROLES) return bands.split(",");
  return [...bands].map((letter) => config.imagery.bandLetters[letter] ?? "none");
}

interface Props<T> {
  value: T;
  onChange(value: T): void;
}

export function DetailFields({
  value,
  onChange,
  dateHint,
}: Props<Details> & { dateHint?: string }) {
  return (
    <>
      <Text
        label={t("Collection name")}
        required
        value={value.name ?? ""}
        onChange={(name) => onChange({ ...value, name })}
      />
      <Text
        label={t("Date of the flight")}
        hint={dateHint}
        type="date"
        value={value.date ?? ""}
        onChange={(date) => onChange({ ...value, date: date || null })}
      />
      <Text
        label={t("Attribution")}
        hint={t("Whom the map, and downloads of what is detected, credit.")}
        value={value.attribution ?? ""}
        onChange={(attribution) => onChange({ ...value, attribution })}
      />
    </>
  );
}

/** Takes any CRS, and offers those of the data that is already here. */
export function CrsField({
  value,
  onChange,
  hint,
  required,
}: Props<string> & { hint: string; required?: boolean }) {
  const list = useId();
  const names = new Set(
    [...(allCollections.value ?? []), ...layers.value].map((each) => each.crs_name),
  );
  return (
    <Field
      label={t("Coordinate system")}
      hint={t("An EPSG code, as QGIS shows it, or WKT. {hint}", { hint })}
    >
      <input
        type="text"
        list={list}
        placeholder="EPSG:27700"
        required={required}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <datalist id={list}>
        {[...names]
          .filter((name) => EPSG_CODE.test(name))
          .map((name) => (
            <option key={name} value={EPSG_CODE.exec(name)?.[0]} label={name} />
          ))}
      </datalist>
    </Field>
  );
}

export function BandFields({ value, onChange }: Props<string[]>) {
  /** No two bands have the same role, so the band that had it takes this one's in exchange. */
  function assign(band: number, role: string) {
    const others = value.map((each) =>
      each === role && role !== "none" ? (value[band] ?? each) : each,
    );
    onChange(others.with(band, role));
  }
  return (
    <div class="small-fields">
      {value.map((role, index) => (
        <Choice
          key={index}
          label={t("Band {number}", { number: index + 1 })}
          value={role}
          options={Object.entries(ROLES).map(([value, label]) => ({ value, label }))}
          onChange={(chosen) => assign(index, chosen)}
        />
      ))}
    </div>
  );
}
