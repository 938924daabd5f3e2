/** What the server tells the page as it loads. `frontend/views.py` writes it. */

import { t } from "./i18n";

export const FIELDS = ["use", "shape", "confidence"] as const;
export type Field = (typeof FIELDS)[number];

export interface Swatch {
  value: string;
  label: string;
  colour: string;
}

interface Config {
  csrfToken: string;
  user: {
    name: string;
    canEdit: boolean;
    isAdministrator: boolean;
    hasPassword: boolean;
    hasSingleSignOn: boolean;
  };
  legends: Record<Field, Swatch[]>;
  typesOfUse: Record<string, string[]>;
  suffixes: string[];
  imagery: {
    suffixes: string[];
    sidecars: string[];
    closed: string[];
    bandLetters: Record<string, string>;
  };
  formats: { value: string; label: string }[];
  maxTileZoom: number;
  background: { url: string; attribution: string };
}

export const config: Config = JSON.parse(document.getElementById("config")?.textContent ?? "");

export const UNCLASSIFIED: Swatch = {
  value: "",
  label: t("Not classified yet"),
  colour: "#c4c9cd",
};

export function swatch(field: Field, value: string | undefined): Swatch {
  return config.legends[field].find((each) => each.value === value) ?? UNCLASSIFIED;
}
