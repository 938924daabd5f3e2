import { useState } from "preact/hooks";
import { api, call, type Entry } from "../api/client";
import { place } from "../format";
import { rich, t, tn } from "../i18n";
import { Problem, Progress } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { attempt } from "../state/notices";
import { go, libraryAt } from "../state/route";
import { Viewer } from "../viewer/Viewer";
import { reportOn } from "./adding";
import { CrsField, DetailFields, detailsOf, UpChoice } from "./fields";
import { ModelFacts } from "./ModelFacts";
import type { Models } from "./offers";
import { Reasons } from "./ReportDialog";
import { type Reading, usePreview } from "./usePreview";

/** Shows 3D files as Eaves reads them, before they are added or searched by. */
export function AddDialog({
  models: { files, purpose },
  onClose,
}: {
  models: Models;
  onClose(): void;
}) {
  const [reading, setReading] = useState<Reading>({});
  const [details, setDetails] = useState({ tags: "", period: "", licence: "" });
  const [crs, setCrs] = useState("");
  const [index, setIndex] = useState(0);
  const { uploads = [], query, waitingFor, error, spare } = usePreview(files, reading);
  const model = query?.models[index] ?? query?.models[0];
  const disabled = !model || Boolean(waitingFor);

  async function add() {
    const body = { uploads, ...reading, crs, ...detailsOf(details) };
    const job = await call(api.POST("/api/library/", { body }));
    void attempt(() => reportOn(job));
    go("/library/");
  }
  async function find() {
    spare();
    go(libraryAt({ query: query?.id, like: model?.id }));
  }

  const what =
    files.length === 1 ? files[0]?.name : tn("{count} file", "{count} files", files.length);
  const needsCrs = Boolean(reading.crs || query?.models.some((each) => each.needs_crs));
  return (
    <Dialog
      wide={Boolean(model)}
      title={
        purpose === "add"
          ? t("Add {what} to the 3D library", { what })
          : t("Find buildings like {what}", { what })
      }
      onClose={onClose}
      action={
        purpose === "add"
          ? { label: t("Add to library"), run: add, disabled }
          : { label: t("Find similar"), run: find, disabled }
      }
    >
      {waitingFor && !model && <Progress {...waitingFor} />}
      <Problem>{error}</Problem>
      <div class="columns">
        {query && model && (
          <div>
            <Viewer name={model.name} glb={model.glb} />
            {query.models.length > 1 && (
              <Samples models={query.models} chosen={model} more={query.more} onChoose={setIndex} />
            )}
          </div>
        )}
        <div>
          {model && <h2>{model.name}</h2>}
          {model && <ModelFacts model={model} />}
          {model?.location && (
            <p>
              {t("Lands at {place}.", {
                place: place(model.location.longitude, model.location.latitude),
              })}
            </p>
          )}
          {(model || reading.up) && (
            <UpChoice
              automatic={
                model && !reading.up
                  ? t("Automatic: {axis} is up", { axis: model.up.toUpperCase() })
                  : t("Automatic")
              }
              isForSeveral={purpose === "add" && (query?.models.length ?? 0) > 1}
              value={reading.up || undefined}
              onChange={(up) => setReading({ ...reading, up })}
            />
          )}
          {purpose === "add" && (needsCrs || crs || query?.more) && (
            <CrsField
              isNeeded={needsCrs}
              value={crs}
              onChange={setCrs}
              onApply={() => setReading({ ...reading, crs })}
            />
          )}
          {model && purpose === "add" && <DetailFields value={details} onChange={setDetails} />}
          {query && <Reasons title={t("Skipped so far")} rows={query.skipped} />}
          {model && (
            <p class="muted">
              {purpose === "add"
                ? rich("Or {find}.", {
                    find: (
                      <button
                        type="button"
                        class="link"
                        disabled={disabled}
                        onClick={() => find().then(onClose)}
                      >
                        {t("find similar buildings without adding it")}
                      </button>
                    ),
                  })
                : t("The file is not kept, unless you add it to the library.")}
            </p>
          )}
          {waitingFor && model && <Progress {...waitingFor} />}
        </div>
      </div>
    </Dialog>
  );
}

interface SampleProps {
  models: Entry[];
  chosen: Entry;
  more: boolean;
  onChoose(index: number): void;
}

function Samples({ models, chosen, more, onChoose }: SampleProps) {
  return (
    <fieldset class="samples">
      <legend>
        {more
          ? tn("The first {count} model", "The first {count} models", models.length)
          : tn("{count} model", "{count} models", models.length)}
      </legend>
      {models.map((model, index) => (
        <label key={index} title={model.name}>
          <input
            type="radio"
            class="unseen"
            name="sample"
            checked={model === chosen}
            onChange={() => onChoose(index)}
          />
          <img src={model.thumbnail} alt={model.name} />
        </label>
      ))}
    </fieldset>
  );
}
