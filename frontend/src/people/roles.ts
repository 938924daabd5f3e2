import type { Schemas } from "../api/client";

export type Person = Schemas["Person"];
export type Role = NonNullable<Person["role"]>;

export const ROLES: { value: Role; label: string; rights: string }[] = [
  { value: "viewer", label: "Viewer", rights: "Looks, searches, downloads and prints." },
  { value: "editor", label: "Editor", rights: "Also loads data, corrects, reviews and trains." },
  {
    value: "administrator",
    label: "Administrator",
    rights: "Also manages people, switches models and adds server folders.",
  },
];
