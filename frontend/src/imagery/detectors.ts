import { api, call, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";

export const useDetectors = () => useAnswer(null, () => call(api.GET("/api/detectors/")));

export function labelOf({ id, shipped, in_use, card }: Schemas["Detector"]): string {
  const name = shipped
    ? "Shipped model"
    : id.replace(/^versions\//, "Version ").replace(/.*\//, "");
  return `${name} (${card.method}${in_use ? ", in use" : ""})`;
}
