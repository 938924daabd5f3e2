import { api, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { titleOf } from "../models/versions";

export const useDetectors = () => useAnswer(null, () => call(api.GET("/api/detectors/")));

export function labelOf({ id, version, shipped, in_use, card }: Schemas["Detector"]): string {
  const name = shipped || version ? titleOf(version) : id.replace(/.*\//, "");
  const { method } = card;
  return in_use ? t("{name} ({method}, in use)", { name, method }) : `${name} (${method})`;
}
