import type { Entry } from "../api/client";
import { Classes } from "./topology";

/** What stands for a model in any list. The link or label round it belongs to the list. */
export function ModelCard({ model }: { model: Entry }) {
  return (
    <>
      <img src={model.thumbnail} alt="" loading="lazy" />
      <span>
        <strong title={model.name}>{model.name}</strong>
        <Classes model={model} />
      </span>
    </>
  );
}
