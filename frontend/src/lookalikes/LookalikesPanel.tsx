import { Download, Maximize, X } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Layer } from "../api/client";
import { CorrectButton } from "../corrections/CorrectSelection";
import { percentage, squareMetres } from "../format";
import { t } from "../i18n";
import { boxOf } from "../map/bounds";
import type { Canvas } from "../map/canvas";
import { DownloadDialog } from "../map/DownloadDialog";
import { titleOf } from "../map/verdicts";
import {
  Button,
  Choice,
  IconButton,
  JobProgress,
  Problem,
  Progress,
  Tabs,
} from "../shell/controls";
import { buildingId, update } from "../state/route";
import { DrawLookalike } from "./FindLookalikes";
import { marksOf } from "./marks";
import { Overlay } from "./Overlay";
import { COUNTS, isNew, matchCount, outline, SIZES, size, stopSeeking } from "./question";
import { type Found, useLookalikes } from "./useLookalikes";

const TITLE = t("Similar footprints");
const BAD_REQUEST = 400;
const CLEAR_OF_SEARCH_PIXELS: [number, number] = [24, 88];

interface Props {
  layer: Layer;
  canvas?: Canvas;
  onPick(building: number): void;
}

export function LookalikesPanel({ layer, canvas, onPick }: Props) {
  const { value, error, loading, job, retry } = useLookalikes(layer);
  // The last answer stays while the next is on its way, unless it is to another question.
  const found = job || (loading && isNew.value) ? undefined : value;
  const showAll = useMarks(canvas, found, onPick);
  const [downloading, setDownloading] = useState(false);
  const ids = found?.matches.map(({ building }) => building.id) ?? [];

  // The button that began the search has gone, so the keyboard goes on from here.
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (isNew.value) heading.current?.focus();
  }, [isNew.value]);

  return (
    <aside class="panel left lookalikes" aria-label={TITLE} aria-busy={loading}>
      <header>
        <h2 ref={heading} tabIndex={-1}>
          {TITLE}
        </h2>
        {found && <IconButton label={t("Zoom to the matches")} icon={Maximize} onClick={showAll} />}
        <IconButton label={t("Close the search")} icon={X} onClick={stopSeeking} />
      </header>
      <section>
        {found && <Query {...found} />}
        <div class="lookalike-options">
          <Tabs
            label={t("Size")}
            value={size.value}
            options={Object.entries(SIZES).map(([value, label]) => ({ value, label }))}
            onChange={(size) => update({ size })}
          />
          <Choice
            label={t("Show")}
            value={matchCount.value}
            options={COUNTS.map((value) => ({ value, label: value }))}
            onChange={(matches) => update({ matches })}
          />
        </div>
      </section>
      <section>
        {job && <JobProgress job={job} />}
        {job && <p class="muted">{t("Only the first search of a layer has to wait for this.")}</p>}
        {loading && !job && !found && (
          <Progress label={t("Searching {name}", { name: layer.name })} />
        )}
        <Problem>{error?.message}</Problem>
        {error && error.cause !== BAD_REQUEST && <Button onClick={retry}>{t("Try again")}</Button>}
        {found && <Matches {...found} onPick={onPick} />}
      </section>
      {ids.length > 0 && (
        <section>
          <CorrectButton
            layer={layer}
            selection={{ id: ids }}
            label={t("Correct these buildings")}
          />
        </section>
      )}
      <section class="actions">
        <DrawLookalike label={t("Draw another")} />
        <Button
          class="primary"
          icon={Download}
          disabled={ids.length === 0}
          onClick={() => setDownloading(true)}
        >
          {t("Download")}
        </Button>
      </section>
      {downloading && (
        <DownloadDialog
          layer={layer}
          offer={[t("The similar footprints"), { id: ids }]}
          onClose={() => setDownloading(false)}
        />
      )}
    </aside>
  );
}

/** Keeps the marks on the map, and gives a way to bring them all into view. */
function useMarks(canvas: Canvas | undefined, found: Found | undefined, onPick: Props["onPick"]) {
  const pick = useRef(onPick);
  pick.current = onPick;
  const marks = useMemo(
    () => found && marksOf(found, outline.peek(), (id) => pick.current(id)),
    [found],
  );
  const showAll = () =>
    marks && canvas?.fit(boxOf(marks), { paddingTopLeft: CLEAR_OF_SEARCH_PIXELS });
  useEffect(() => {
    if (!canvas || !marks) return;
    marks.addTo(canvas.map);
    return () => marks.remove();
  }, [canvas, marks]);
  useEffect(() => {
    if (!marks || !isNew.value) return;
    showAll();
    isNew.value = false;
  }, [marks, isNew.value]);
  return showAll;
}

function Query({ building, overlay, area_m2 }: Found) {
  return (
    <div class="lookalike">
      <Overlay rings={overlay} />
      <strong>{building ? titleOf(building) : t("Your outline")}</strong>
      <small>
        ★ {t("on the map")} · {squareMetres(area_m2)}
      </small>
    </div>
  );
}

function Matches({ matches, overlay, onPick }: Found & Pick<Props, "onPick">) {
  if (matches.length === 0) {
    return size.value === "same" ? (
      <p>{t("No other building is about this size. Set the size to Any.")}</p>
    ) : (
      <p>{t("This layer has no other buildings. Close the search and choose another layer.")}</p>
    );
  }
  return (
    <>
      <p class="muted">{t("Turned and scaled to fit the dashed line.")}</p>
      <ol aria-label={t("Matches")}>
        {matches.map(({ building, likeness, overlay: rings }, index) => (
          <li key={building.id}>
            <button
              type="button"
              class="lookalike"
              aria-current={String(building.id) === buildingId.value}
              onClick={() => onPick(building.id)}
            >
              <Overlay rings={rings} query={overlay} />
              <strong>{titleOf(building)}</strong>
              <small>
                {t("{share} alike", { share: percentage(likeness) })} ·{" "}
                {squareMetres(building.area_m2)}
              </small>
              <span class="lookalike-pin">{index + 1}</span>
            </button>
          </li>
        ))}
      </ol>
    </>
  );
}
