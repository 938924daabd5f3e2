/** The queues whose question is a building's use. */

import type { Geometry } from "geojson";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api, type Building, byId, call, type Layer } from "../api/client";
import { config } from "../config";
import { type Correctable, correctBuilding, undo } from "../corrections/actions";
import { classesOf, describe, labelOf } from "../corrections/describe";
import { t } from "../i18n";
import type { Canvas } from "../map/canvas";
import { Attributes, BuildingFacts, titleOf, Use } from "../map/verdicts";
import { Dot } from "../shell/controls";
import { Link } from "../shell/Link";
import { NearbyPlaces } from "../surroundings/NearbyPlaces";
import { Desk } from "./Desk";
import { Learning } from "./Learning";
import { ReviewMap } from "./ReviewMap";
import { useQueue } from "./useQueue";

export type Queue = "teach" | "doubts";

const LISTED_AT_ONCE = 25;
const NOTHING_LEFT: Record<Queue, string> = {
  teach: t("Every building here has a known use, or was skipped. Try checking the records."),
  doubts: t("No doubted record is left, apart from any that you skipped. Try teaching the model."),
};

export function UseReview(props: { layer: Layer; queue: Queue; choices: ComponentChildren }) {
  const { layer, queue, choices } = props;
  const [canvas, setCanvas] = useState<Canvas>();
  const line = useUses(layer, queue);
  const { shown: building, listing, answeredSinceListed } = line;

  const answer = (field: Correctable, value: string) => () =>
    line.answer(async ({ id }) => {
      const change = await correctBuilding(id, { field, value, replaces: "" });
      return { words: describe(change), undo: () => undo(change) };
    });
  return (
    <Desk
      line={line}
      choices={choices}
      left={listing && queue === "doubts" ? listing.count - answeredSinceListed : undefined}
      next={listing && <Learning layer={layer} answers={listing.unlearnt + answeredSinceListed} />}
      map={<ReviewMap layer={layer} outline={building?.geometry as Geometry} onReady={setCanvas} />}
      answers={config.legends.use.map(({ value, label, colour }) => ({
        key: label.charAt(0),
        label: [<Dot key="dot" colour={colour} />, label],
        run: answer("use", value),
      }))}
      finerAnswers={classesOf("use_type").map((type, index) => ({
        key: String(index + 1),
        label: labelOf("use_type", type),
        run: answer("use_type", type),
      }))}
    >
      {building && <Evidence building={building} layer={layer} canvas={canvas} />}
      {line.isEmpty && <Finished layer={layer} queue={queue} />}
    </Desk>
  );
}

function useUses(layer: Layer, queue: Queue) {
  return useQueue({
    name: `${queue} ${layer.id} ${layer.created}`,
    version: layer.classification?.created,
    async list(skipped) {
      const limit = LISTED_AT_ONCE + skipped.length;
      const params = { path: { id: layer.id }, query: { queue, limit } };
      const listing = await call(api.GET("/api/layers/{id}/review/", { params }));
      return { ...listing, ids: listing.buildings };
    },
    async load(id) {
      const building = await call(api.GET("/api/buildings/{id}/", byId(id)));
      return building.corrected_use ? null : building;
    },
  });
}

function Evidence({ canvas, ...subject }: { building: Building; layer: Layer; canvas?: Canvas }) {
  return (
    <>
      <header>
        <h2 aria-live="polite">{titleOf(subject.building)}</h2>
      </header>
      <section>
        <BuildingFacts {...subject} />
      </section>
      <Use {...subject} />
      <NearbyPlaces building={subject.building} canvas={canvas} />
      <Attributes {...subject} />
    </>
  );
}

function Finished({ layer, queue }: { layer: Layer; queue: Queue }) {
  return (
    <section>
      <h2>
        {layer.classification ? t("This queue is empty") : t("This layer is not classified yet")}
      </h2>
      <p>
        {layer.classification ? (
          NOTHING_LEFT[queue]
        ) : (
          <Link href="/data/">{t("If no job is under way, classify it under Data.")}</Link>
        )}
      </p>
    </section>
  );
}
