import { useEffect } from "preact/hooks";
import { Changes } from "../cases/Changes";
import { t } from "../i18n";
import { Choice } from "../shell/controls";
import { Link } from "../shell/Link";
import { currentLayer, layers } from "../state/layers";
import { layerId, parameter, update } from "../state/route";
import { type Queue, UseReview } from "./UseReview";

const QUEUES = {
  changes: {
    title: t("Changes on the ground"),
    purpose: t("Where the imagery and the register disagree."),
  },
  teach: {
    title: t("Teach the model"),
    purpose: t("A varied set of buildings that the model is unsure of."),
  },
  doubts: {
    title: t("Check the records"),
    purpose: t("Recorded uses that the model strongly doubts."),
  },
};
const named = parameter("queue");

export function ReviewPage() {
  // Changes come first, unless there are footprints and no detected buildings to set against them.
  const hasOnlyFootprints = layers.value.length > 0 && !layers.value.some((each) => each.detection);
  const usual = hasOnlyFootprints ? "teach" : "changes";
  const queue = Object.hasOwn(QUEUES, named.value) ? (named.value as keyof typeof QUEUES) : usual;
  useEffect(() => update({ queue }), [queue, named.value]);
  return queue === "changes" ? (
    <Changes queues={<Queues chosen={queue} />} />
  ) : (
    <Uses queue={queue} />
  );
}

function Queues({ chosen }: { chosen: string }) {
  const layer = layerId.value ? `&layer=${Number(layerId.value)}` : "";
  return (
    <section>
      <nav class="queues" aria-label={t("Queues")}>
        {Object.entries(QUEUES).map(([value, { title, purpose }]) => (
          <Link
            key={value}
            href={`/review/?queue=${value}${layer}`}
            title={purpose}
            aria-current={value === chosen}
          >
            <strong>{title}</strong>
            {value === chosen && <small>{purpose}</small>}
          </Link>
        ))}
      </nav>
    </section>
  );
}

function Uses({ queue }: { queue: Queue }) {
  const layer = currentLayer.value;
  // Named in the address, the layer stays when a colleague imports a newer one.
  useEffect(() => layer && update({ layer: layer.id }), [layer?.id, layerId.value]);
  if (!layer) {
    return (
      <main class="page welcome">
        <h1>
          {layers.value.length > 0 ? t("That layer is not here") : t("There is nothing to review")}
        </h1>
        <p>
          <Link href="/data/">{t("Load or restore a layer of buildings under Data.")}</Link>
        </p>
      </main>
    );
  }
  const choices = (
    <>
      <Queues chosen={queue} />
      <section>
        <Choice
          label={t("Layer")}
          value={String(layer.id)}
          options={layers.value.map(({ id, name }) => ({ value: String(id), label: name }))}
          onChange={(layer) => update({ layer })}
        />
      </section>
    </>
  );
  return <UseReview key={`${layer.id} ${queue}`} layer={layer} queue={queue} choices={choices} />;
}
