import type { Layer } from "../api/client";
import { counted } from "../format";
import type { Contents } from "./usePreview";

export const CONTENTS: Record<Contents, { label: string; noun: string }> = {
  buildings: { label: "Buildings", noun: "building" },
  pois: { label: "Points of interest (POIs)", noun: "POI" },
  roads: { label: "Roads", noun: "road" },
  land_use: { label: "Land use", noun: "land-use area" },
  districts: { label: "District boundaries", noun: "district" },
};

export const sizeOf = ({ holds, building_count, feature_count }: Layer) =>
  counted(holds === "buildings" ? building_count : feature_count, CONTENTS[holds].noun);
