import type { Schemas } from "../api/client";
import { t } from "../i18n";

export type Person = Schemas["Person"];
export type Role = NonNullable<Person["role"]>;

export const ROLES: { value: Role; label: string; rights: string }[] = [
  { value: "viewer", label: t("Viewer"), rights: t("Looks, searches, downloads and prints.") },
  {
    value: "editor",
    label: t("Editor"),
    rights: t("Also loads data, corrects, reviews and trains."),
  },
  {
    value: "administrator",
    label: t("Administrator"),
    rights: t("Also manages people, switches models and adds server folders."),
  },
];
