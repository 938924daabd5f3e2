import { SearchX } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { api, call } from "../api/client";
import { afterTyping, useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t, tn } from "../i18n";
import { Choice, Problem, Text } from "../shell/controls";
import { Link } from "../shell/Link";
import { Pager } from "../shell/Pager";
import { library, libraryRevision } from "../state/library";
import { addressWith, modelId, offset, search, slide, sort, tag, update } from "../state/route";
import { EmptyLibrary, LibraryActions } from "./LibraryActions";
import { ModelCard } from "./ModelCard";
import { ModelPanel } from "./ModelPanel";
import { ClassFilters, classQuery } from "./topology";

/** The page holds only this many, however large the library is. */
const PAGE_MODELS = 60;
const SORTS = [
  { value: "newest", label: t("Newest first") },
  { value: "name", label: t("Name") },
];

export function Gallery() {
  if (!library.value) return null;
  if (library.value.count === 0) return <EmptyLibrary />;
  return (
    <main class="library-page">
      <Shelves />
      {modelId.value && <ModelPanel id={Number(modelId.value)} />}
    </main>
  );
}

function Shelves() {
  const query = {
    ...classQuery(),
    search: search.value.trim() || undefined,
    tag: tag.value || undefined,
    sort: sort.value,
    offset: offset.value,
    limit: PAGE_MODELS,
  };
  const { value, error, loading } = useAnswer([query, libraryRevision.value], async (signal) => {
    if (query.search) await afterTyping();
    return call(api.GET("/api/library/", { params: { query }, signal }));
  });
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => scroller.current?.scrollTo(0, 0), [query.offset]);
  const total = library.value?.count ?? 0;

  return (
    <div class="shelves" ref={scroller}>
      <header>
        <h1>{t("3D library")}</h1>
        <p role="status">
          {value && value.count < total
            ? tn("{shown} of {count} model", "{shown} of {count} models", total, {
                shown: count(value.count),
              })
            : tn("{count} model", "{count} models", total)}
        </p>
        <LibraryActions />
      </header>
      <Filters />
      <Problem>{error?.message}</Problem>
      <ul class="gallery" aria-label={t("Models")} aria-busy={loading}>
        {value?.results.map((model) => (
          <li key={model.id}>
            <Link
              class="card"
              href={addressWith({ model: model.id })}
              aria-current={String(model.id) === modelId.value}
            >
              <ModelCard model={model} />
            </Link>
          </li>
        ))}
      </ul>
      {value?.results.length === 0 && (
        <p class="nothing">
          <SearchX size={24} aria-hidden />
          {t("No model matches.")}
          <Link href="/library/">{t("Show them all")}</Link>
        </p>
      )}
      {value && value.results.length > 0 && (
        <Pager label={t("Pages of models")} total={value.count} size={PAGE_MODELS} />
      )}
    </div>
  );
}

function Filters() {
  // The commonest tags, and the one that a link may have chosen from among the rest.
  const tags = new Set([...(library.value?.tags ?? []).map((each) => each.tag), tag.value]);
  tags.delete("");
  return (
    <search class="filters">
      <Text
        label={t("Search")}
        placeholder={t("Name, tag, period or licence")}
        value={search.value}
        onChange={(text) => slide({ search: text, from: null })}
      />
      <Choice
        label={t("Tag")}
        value={tag.value}
        options={[
          { value: "", label: t("Any") },
          ...[...tags].map((value) => ({ value, label: value })),
        ]}
        onChange={(chosen) => update({ tag: chosen, from: null })}
      />
      <ClassFilters />
      <Choice
        label={t("Order")}
        value={sort.value}
        options={SORTS}
        onChange={(order) => update({ sort: order, from: null })}
      />
    </search>
  );
}
