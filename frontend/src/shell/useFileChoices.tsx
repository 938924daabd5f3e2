import { useState } from "preact/hooks";
import type { Layer, Schemas } from "../api/client";
import { config } from "../config";
import { t } from "../i18n";
import { Choice, Text } from "./controls";

type Format = NonNullable<Schemas["ExportRequest"]["format"]>;

const OTHER = "other";

/** The format and the coordinate system of a download, and the fields that choose them. */
export function useFileChoices(layer: Layer, notes: Partial<Record<Format, string>>) {
  const [format, setFormat] = useState<Format>("gpkg");
  const [crs, setCrs] = useState("");
  const [otherCrs, setOtherCrs] = useState("");
  const fields = (
    <>
      <Choice
        label={t("Format")}
        hint={notes[format]}
        value={format}
        options={config.formats}
        onChange={(value) => setFormat(value as Format)}
      />
      <Choice
        label={t("Coordinate system")}
        value={crs}
        onChange={setCrs}
        options={[
          { value: "", label: t("As the source: {crs}", { crs: layer.crs_name }) },
          { value: "EPSG:4326", label: t("Longitude and latitude (EPSG:4326)") },
          { value: OTHER, label: t("Another…") },
        ]}
      />
      {crs === OTHER && (
        <Text
          label={t("Its code")}
          placeholder="EPSG:27700"
          required
          value={otherCrs}
          onChange={setOtherCrs}
        />
      )}
    </>
  );
  return [{ format, crs: crs === OTHER ? otherCrs : crs }, fields] as const;
}
