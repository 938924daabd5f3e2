import { Check, Info, Pencil, Plus, ScanSearch } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api, byId, type Entry, type Match, type Query } from "../api/client";
import { t } from "../i18n";
import { Button, Quantity } from "../shell/controls";
import { Link } from "../shell/Link";
import { amend, library } from "../state/library";
import { attempt } from "../state/notices";
import { buildingId, height, libraryAt, pictureView, ranking, update } from "../state/route";
import { type Orbit, useOrbit } from "../viewer/orbit";
import { Viewer } from "../viewer/Viewer";
import { sizeOf } from "./ModelFacts";
import { Silhouettes } from "./Silhouettes";
import { SketchDialog } from "./SketchDialog";
import { Class, likeness } from "./topology";
import type { Subject } from "./useSubject";

interface Props {
  subject: Subject;
  matches?: Match[];
  match?: Match;
}

/** The subject and one match side by side, turning together. */
export function Comparison({ subject, matches, match }: Props) {
  const { model, query } = subject;
  const orbit = useOrbit();
  return (
    <div class="comparison">
      <h1 class="unseen">{t("Similar buildings")}</h1>
      {model ? (
        <Side title={t("Searching by")} model={model} orbit={orbit}>
          {query ? (
            <Keep key={model.id} query={query} model={model} />
          ) : (
            <DetailsLink model={model} />
          )}
          {buildingId.value && <HeightField model={model} />}
        </Side>
      ) : (
        query?.picture && <PictureSide picture={query.picture} />
      )}
      {matches && match && (
        <Side
          title={t("Match {number}", { number: matches.indexOf(match) + 1 })}
          model={match.model}
          orbit={orbit}
          compared={match.view === null ? undefined : [match.view]}
        >
          <DetailsLink model={match.model} />
          <Link class="button" href={libraryAt({ like: match.model.id, by: ranking.value })}>
            <ScanSearch size={16} aria-hidden />
            {t("Find similar")}
          </Link>
        </Side>
      )}
      {matches?.length === 0 && (
        <p class="nothing card">
          {(library.value?.count ?? 0) > 1
            ? t("No other model is of these classes. Choose Any to see the nearest.")
            : t("There is nothing to compare it with yet. Add more models to the library.")}
        </p>
      )}
      {match && <Why subject={subject} match={match} />}
    </div>
  );
}

function Why({ subject: { model, query }, match }: { subject: Subject; match: Match }) {
  const { top, side, views } = match.model;
  const [picture, matched] = [query?.picture, views[match.view ?? 0]];
  const layouts = model
    ? `${likeness("top", model.top, top)} ${likeness("side", model.side, side)}`
    : picture && matched && likeness(pictureView.value, picture.label, matched.label);
  return (
    <p class="why" aria-live="polite">
      {ranking.value === "topology"
        ? layouts
        : t("Their outlines and proportions are compared, so their classes may differ.")}
      <small>
        {model
          ? t("The top and the most telling side are framed. Drag either model to turn both.")
          : t("The view that matched is framed.")}
      </small>
    </p>
  );
}

interface SideProps {
  title: string;
  model: Entry;
  orbit: Orbit;
  compared?: number[];
  children: ComponentChildren;
}

function Side({ title, model, orbit, compared, children }: SideProps) {
  return (
    <section class="side card" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <h2 title={model.name}>{model.name}</h2>
        <small>
          {[sizeOf(model), model.height_basis, model.period].filter(Boolean).join(" · ")}
        </small>
      </header>
      <Viewer name={model.name} glb={model.glb} orbit={orbit} />
      <Silhouettes model={model} compared={compared} />
      <footer class="buttons">{children}</footer>
    </section>
  );
}

function PictureSide({ picture }: { picture: NonNullable<Query["picture"]> }) {
  const [sketching, setSketching] = useState(false);
  return (
    <section class="side card" aria-label={t("Searching by")}>
      <header>
        <h3>{t("Searching by")}</h3>
        <h2>{t("Your picture")}</h2>
        <small>{t("As Eaves reads it")}</small>
      </header>
      <div class="viewer">
        <img src={picture.silhouette} alt={t("Its silhouette")} />
      </div>
      <ul class="silhouettes">
        <li aria-current>
          <small>{pictureView.value === "top" ? t("Top") : t("Side")}</small>
          <img src={picture.silhouette} alt="" />
          <Class of={picture.label} />
        </li>
      </ul>
      <footer class="buttons">
        <Button icon={Pencil} onClick={() => setSketching(true)}>
          {t("Sketch")}
        </Button>
      </footer>
      {sketching && <SketchDialog onClose={() => setSketching(false)} />}
    </section>
  );
}

function DetailsLink({ model }: { model: Entry }) {
  return (
    <Link class="button" href={libraryAt({ model: model.id })}>
      <Info size={16} aria-hidden />
      {t("Details")}
    </Link>
  );
}

function Keep({ query, model }: { query: Query; model: Entry }) {
  const [kept, setKept] = useState(model.in_library ? model : undefined);
  const keep = async () =>
    setKept(
      await amend(
        api.POST("/api/queries/{id}/keep/", { ...byId(query.id), body: { model: model.id } }),
      ),
    );
  return kept ? (
    <Link class="button" href={libraryAt({ model: kept.id })}>
      <Check size={16} aria-hidden />
      {t("In the library")}
    </Link>
  ) : (
    <Button class="primary for-editors" icon={Plus} onClick={() => attempt(keep)}>
      {t("Add to library")}
    </Button>
  );
}

/** Few registers know a building's height, and the side views depend on it. */
function HeightField({ model }: { model: Entry }) {
  const [typed, setTyped] = useState(height.value || (model.size[2] ?? 0).toFixed(1));
  function apply(event: Event) {
    event.preventDefault();
    update({ height: typed, match: null });
  }
  return (
    <form class="height" onSubmit={apply}>
      <Quantity
        label={t("Height, m")}
        required
        min={1}
        max={1000}
        value={typed}
        onChange={setTyped}
      />
      <Button type="submit">{t("Set")}</Button>
    </form>
  );
}
