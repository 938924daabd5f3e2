import { useState } from "preact/hooks";
import { api, byId, call, type Layer } from "../api/client";
import { ReadingOptions } from "../data/ReadingOptions";
import { type ReadOptions, useUpload } from "../data/usePreview";
import { count } from "../format";
import { t, tn } from "../i18n";
import { Button, Choice, Facts, Problem, Progress } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { track } from "../state/jobs";
import { Differences } from "./Differences";
import { type Order, useEdition } from "./useEdition";
import { CHANGES, COVERS, type Covers, type Edition } from "./words";

const MAX_COLUMNS_SHOWN = 6;
const READING = ["layer", "crs", "encoding"];

interface Props {
  layer: Layer;
  file: File;
  /** How the file was read, if it has been previewed as a new layer. */
  options?: ReadOptions;
  onClose(): void;
}

export function EditionDialog({ layer, file, options = {}, onClose }: Props) {
  const [order, setOrder] = useState<Order>({ options });
  const upload = useUpload(file);
  const { edition, loading, error, question } = useEdition(layer.id, upload.id, order);
  const edit = (changes: Order) => setOrder({ ...order, ...changes });
  const isNews = edition && changesAnything(edition);
  const reading = (
    <ReadingOptions
      options={order.options ?? {}}
      question={READING.includes(question?.option ?? "") ? question : undefined}
      onApply={(options) => edit({ options })}
    />
  );

  return (
    <Dialog
      wide={Boolean(edition)}
      title={t("Update {layer} from {file}", { layer: layer.name, file: file.name })}
      onClose={onClose}
      action={{
        label: t("Update the layer"),
        disabled: loading || !isNews,
        run: async () =>
          edition && track(await call(api.POST("/api/editions/{id}/apply/", byId(edition.id)))),
      }}
    >
      {upload.waitingFor ? (
        <Progress {...upload.waitingFor} />
      ) : (
        loading && <Progress label={t("Comparing it with the layer")} />
      )}
      <Problem>{upload.error ?? (!loading && error)}</Problem>
      {!loading && question?.option === "match" && (
        <Button onClick={() => edit({ match: "outline" })}>{t("Match by outline")}</Button>
      )}
      {!loading && error && reading}
      {edition && (
        <>
          <p role="status">
            {isNews
              ? t(
                  "Nothing changes until you confirm. Corrections, survey flags and review decisions stay, and the update can be reverted under History.",
                )
              : t("The layer is up to date: this file would change nothing.")}
          </p>
          <Notes edition={edition} />
          <Differences key={edition.id} edition={edition} layer={layer} />
          <Lacking edition={edition} onChange={(covers) => edit({ covers })} />
          <details>
            <summary>{t("Wrong match, place or accents?")}</summary>
            <div class="stack">
              <Matching edition={edition} order={order} onChange={edit} />
              {reading}
            </div>
          </details>
        </>
      )}
    </Dialog>
  );
}

function changesAnything({ summary }: Edition): boolean {
  const { counts, features_added, features_removed } = summary;
  return features_added + features_removed > 0 || CHANGES.some((fate) => counts[fate] > 0);
}

function Notes({ edition: { summary } }: { edition: Edition }) {
  const { notes, features_added: added, features_removed: removed } = summary;
  const columns = Object.entries(summary.changed_columns)
    .sort(([, a], [, b]) => b - a)
    .map(([name, many]) => `${name} (${count(many)})`);
  const more = columns.length - MAX_COLUMNS_SHOWN;
  return (
    <>
      {notes.length > 0 && (
        <ul class="caution edition-notes">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
      <Facts
        rows={[
          [
            t("New values in"),
            more > 0
              ? tn(
                  "{columns} and {count} more column",
                  "{columns} and {count} more columns",
                  more,
                  { columns: columns.slice(0, MAX_COLUMNS_SHOWN).join(", ") },
                )
              : columns.join(", "),
          ],
          [
            t("Roads and POIs"),
            added + removed > 0 &&
              t("{added} added, {removed} removed", {
                added: count(added),
                removed: count(removed),
              }),
          ],
        ]}
      />
    </>
  );
}

function Lacking({ edition, onChange }: { edition: Edition; onChange(covers: Covers): void }) {
  const { counts, covers } = edition.summary;
  if (counts.removed + counts.uncovered === 0) return null;
  return (
    <Choice
      label={t("Buildings that the file lacks")}
      value={covers}
      onChange={(chosen) => onChange(chosen as Covers)}
      options={Object.entries(COVERS).map(([value, label]) => ({ value, label }))}
    />
  );
}

function Matching(props: { edition: Edition; order: Order; onChange(changes: Order): void }) {
  const { id_column, column_names } = props.edition.summary;
  const byId = { value: "id:", label: t("The file’s own ids, if it has any") };
  return (
    <Choice
      label={t("Match buildings by")}
      value={props.order.match === "outline" ? "outline" : `id:${id_column}`}
      onChange={(chosen) =>
        props.onChange(
          chosen === "outline"
            ? { match: chosen }
            : { match: "id", columns: { id: chosen.slice(byId.value.length) } },
        )
      }
      options={[
        ...(id_column ? [] : [byId]),
        ...column_names.map((name) => ({
          value: `id:${name}`,
          label: t("The ids in {name}", { name }),
        })),
        { value: "outline", label: t("Outline only") },
      ]}
    />
  );
}
