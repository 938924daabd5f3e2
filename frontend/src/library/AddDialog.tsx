import { useState } from "preact/hooks";
import { api, call, type Entry } from "../api/client";
import { counted } from "../format";
import { Button, Problem, Progress, Text } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { attempt } from "../state/notices";
import { go, libraryAt } from "../state/route";
import { Viewer } from "../viewer/Viewer";
import { reportOn } from "./adding";
import { DetailFields, detailsOf, UpChoice } from "./fields";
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
  const [index, setIndex] = useState(0);
  const { uploads = [], query, waitingFor, error, spare } = usePreview(files, reading);
  const model = query?.models[index] ?? query?.models[0];
  const disabled = !model || Boolean(waitingFor);

  async function add() {
    const body = { uploads, ...reading, ...detailsOf(details) };
    const job = await call(api.POST("/api/library/", { body }));
    void attempt(() => reportOn(job));
    go("/library/");
  }
  async function find() {
    spare();
    go(libraryAt({ query: query?.id, like: model?.id }));
  }

  const what = files.length === 1 ? files[0]?.name : counted(files.length, "file");
  const asksCrs =
    purpose === "add" && (reading.crs || query?.models.some((each) => each.needs_crs));
  return (
    <Dialog
      wide={Boolean(model)}
      title={purpose === "add" ? `Add ${what} to the 3D library` : `Find buildings like ${what}`}
      onClose={onClose}
      action={
        purpose === "add"
          ? { label: "Add to library", run: add, disabled }
          : { label: "Find similar", run: find, disabled }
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
          {(model || reading.up) && (
            <UpChoice
              automatic={`Automatic${model && !reading.up ? `: ${model.up.toUpperCase()} is up` : ""}`}
              value={reading.up || undefined}
              onChange={(up) => setReading({ ...reading, up })}
            />
          )}
          {asksCrs && <CrsField onApply={(crs) => setReading({ ...reading, crs })} />}
          {model && purpose === "add" && <DetailFields value={details} onChange={setDetails} />}
          {query && <Reasons title="Skipped so far" rows={query.skipped} />}
          {model && (
            <p class="muted">
              {purpose === "add" ? (
                <>
                  Or{" "}
                  <button
                    type="button"
                    class="link"
                    disabled={disabled}
                    onClick={() => find().then(onClose)}
                  >
                    find similar buildings without adding it
                  </button>
                  .
                </>
              ) : (
                "The file is not kept, unless you add it to the library."
              )}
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
        {more ? `The first ${models.length} models` : counted(models.length, "model")}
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

function CrsField({ onApply }: { onApply(crs: string): void }) {
  const [crs, setCrs] = useState("");
  function applyOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    onApply(crs);
  }
  return (
    <fieldset class="caution" onKeyDown={applyOnEnter}>
      <p>
        This has map coordinates, but does not say of which system. Name it to put it on the map.
      </p>
      <div class="with-button">
        <Text label="Coordinate system" placeholder="EPSG:25833" value={crs} onChange={setCrs} />
        <Button onClick={() => onApply(crs)}>Read again</Button>
      </div>
    </fieldset>
  );
}
