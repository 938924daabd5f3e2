/** What an estimate of residents rests on, in a few words. */

import type { Schemas } from "../api/client";
import { count, measure } from "../format";
import { t } from "../i18n";

export const BASES: Record<Schemas["Basis"], string> = {
  district_total: t("from district totals spread over floor area"),
  area_per_person: t("from the floor area assumed for a person"),
  part_of_district: t(
    "from the usual floor area a person, where the layer has only part of a district",
  ),
  no_homes: t("from no homes"),
};

/** An estimate, no more exact than it deserves. */
export const people = (value: number) =>
  value < 10 ? measure(Number(value.toFixed(1))) : count(value);
