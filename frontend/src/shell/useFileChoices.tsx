import { useState } from "preact/hooks";
import type { Layer, Schemas } from "../api/client";
import { config } from "../config";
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
        label="Format"
        hint={notes[format]}
        value={format}
        options={config.formats}
        onChange={(value) => setFormat(value as Format)}
      />
      <Choice
        label="Coordinate system"
        value={crs}
        onChange={setCrs}
        options={[
          { value: "", label: `As the source: ${layer.crs_name}` },
          { value: "EPSG:4326", label: "Longitude and latitude (EPSG:4326)" },
          { value: OTHER, label: "Another…" },
        ]}
      />
      {crs === OTHER && (
        <Text
          label="Its code"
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
