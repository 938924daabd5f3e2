import type { Layer } from "../api/client";
import { t, tn } from "../i18n";
import type { Contents } from "./usePreview";

export const CONTENTS: Record<Contents, { label: string; counted(n: number): string }> = {
  buildings: {
    label: t("Buildings"),
    counted: (n) => tn("{count} building", "{count} buildings", n),
  },
  pois: {
    label: t("Points of interest (POIs)"),
    counted: (n) => tn("{count} POI", "{count} POIs", n),
  },
  roads: { label: t("Roads"), counted: (n) => tn("{count} road", "{count} roads", n) },
  land_use: {
    label: t("Land use"),
    counted: (n) => tn("{count} land-use area", "{count} land-use areas", n),
  },
  districts: {
    label: t("District boundaries"),
    counted: (n) => tn("{count} district", "{count} districts", n),
  },
};

export const sizeOf = ({ holds, building_count, feature_count }: Layer) =>
  CONTENTS[holds].counted(holds === "buildings" ? building_count : feature_count);
