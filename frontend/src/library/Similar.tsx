import { ArrowLeft } from "lucide-preact";
import type { Match } from "../api/client";
import { decimal } from "../format";
import { t } from "../i18n";
import { Problem, Progress, Tabs } from "../shell/controls";
import { Link } from "../shell/Link";
import { lastGallery, matchId, pictureView, queryId, ranking, slide, update } from "../state/route";
import { Comparison } from "./Comparison";
import { ModelCard } from "./ModelCard";
import { VIEWS } from "./SketchDialog";
import { ClassFilters } from "./topology";
import { type Subject, useMatches, useSubject } from "./useSubject";

const RANKINGS = [
  { value: "topology", label: t("Layout") },
  { value: "form", label: t("Overall form") },
];
const NOTES = {
  topology: t("Topology: the same courtyards, wings, openings or separate parts."),
  form: t("The same outline and proportions, whatever the size."),
};
const EXPIRED = t("An upload or a sketch is kept for an hour, and only its owner can see it.");

export function Similar() {
  const { value: subject, error } = useSubject();
  if (subject) return <Results subject={subject} />;
  const hasExpired = error?.cause === 404 && queryId.value;
  return (
    <main class="page welcome">
      {error ? (
        <>
          <h1>{t("There is nothing to search by")}</h1>
          <p role="alert">{hasExpired ? EXPIRED : error.message}</p>
          <Link href={lastGallery.value}>{t("Back to the 3D library")}</Link>
        </>
      ) : (
        <Progress label={t("Finding similar buildings")} />
      )}
    </main>
  );
}

function Results({ subject }: { subject: Subject }) {
  const { value: matches, error, loading } = useMatches(subject);
  const match = matches?.find(({ model }) => String(model.id) === matchId.value) ?? matches?.[0];
  return (
    <main class="similar-page">
      <aside class="panel left" aria-label={t("Ranking")}>
        <section>
          <Link class="back" href={lastGallery.value}>
            <ArrowLeft size={16} aria-hidden />
            {t("3D library")}
          </Link>
          {!subject.model && (
            <Tabs
              label={t("The picture shows it")}
              value={pictureView.value}
              options={VIEWS}
              onChange={(view) => update({ view, match: null })}
            />
          )}
          <Tabs
            label={t("Alike in")}
            value={ranking.value}
            options={RANKINGS}
            onChange={(by) => update({ by, match: null })}
          />
          <p class="muted">{NOTES[ranking.value]}</p>
          <div class="pairs">
            <ClassFilters />
          </div>
          <Problem>{error?.message}</Problem>
        </section>
        <fieldset class="matches" aria-label={t("Matches")} aria-busy={loading}>
          {matches?.map((each) => (
            <MatchRow key={each.model.id} match={each} chosen={each === match} />
          ))}
        </fieldset>
      </aside>
      <Comparison subject={subject} matches={matches} match={match} />
    </main>
  );
}

function MatchRow({ match: { model, distance }, chosen }: { match: Match; chosen: boolean }) {
  return (
    <label class="model-row">
      <input
        type="radio"
        class="unseen"
        name="match"
        checked={chosen}
        onChange={() => slide({ match: model.id })}
      />
      <ModelCard model={model} />
      <data value={distance} title={t("The difference: 0 is the same")}>
        {decimal(distance, 2)}
      </data>
    </label>
  );
}
