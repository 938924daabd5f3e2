import { useEffect } from "preact/hooks";
import { Choice } from "../shell/controls";
import { Link } from "../shell/Link";
import { currentLayer, layers } from "../state/layers";
import { layerId, oneOf, update } from "../state/route";
import { UseReview } from "./UseReview";

const QUEUES = {
  teach: {
    title: "Teach the model",
    purpose: "A varied set of buildings that the model is unsure of.",
  },
  doubts: {
    title: "Check the records",
    purpose: "Recorded uses that the model strongly doubts.",
  },
};
const queue = oneOf("queue", ["teach", "doubts"]);

export function ReviewPage() {
  const layer = currentLayer.value;
  // Named in the address, the layer stays when a colleague imports a newer one.
  useEffect(() => layer && update({ layer: layer.id }), [layer?.id, layerId.value]);
  if (!layer) {
    return (
      <main class="page welcome">
        <h1>{layers.value.length > 0 ? "That layer is not here" : "There is nothing to review"}</h1>
        <p>
          <Link href="/data/">Load or restore a layer of buildings under Data.</Link>
        </p>
      </main>
    );
  }
  const choices = (
    <>
      <section>
        <Choice
          label="Layer"
          value={String(layer.id)}
          options={layers.value.map(({ id, name }) => ({ value: String(id), label: name }))}
          onChange={(layer) => update({ layer })}
        />
      </section>
      <section>
        <fieldset class="queues">
          <legend>Queue</legend>
          {Object.entries(QUEUES).map(([value, { title, purpose }]) => (
            <label key={value}>
              <input
                type="radio"
                name="queue"
                checked={value === queue.value}
                onChange={() => update({ queue: value })}
              />
              <strong>{title}</strong>
              <small>{purpose}</small>
            </label>
          ))}
        </fieldset>
      </section>
    </>
  );
  return (
    <UseReview key={`${layer.id} ${queue}`} layer={layer} queue={queue.value} choices={choices} />
  );
}
