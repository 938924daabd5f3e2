import { Check, Plus, ScanSearch } from "lucide-preact";
import { api, call } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { t } from "../i18n";
import { Button, Problem } from "../shell/controls";
import { Link } from "../shell/Link";
import { amend, libraryRevision } from "../state/library";
import { attempt } from "../state/notices";
import { addressWith, libraryAt } from "../state/route";
import { ModelCard } from "./ModelCard";

/** In a building's panel: the models that stand on it, and its ways into the library. */
export function BuildingModels({ building }: { building: number }) {
  const { value, error } = useAnswer([building, libraryRevision.value], (signal) =>
    call(api.GET("/api/library/", { params: { query: { building } }, signal })),
  );
  const add = () => amend(api.POST("/api/library/footprints/", { body: { building } }));
  const isExtruded = value?.results.some(({ original }) => !original);
  return (
    <>
      {Boolean(value?.count || error) && (
        <section>
          <h3>{t("3D models")}</h3>
          {value?.results.map((model) => (
            <Link
              key={model.id}
              class="model-row"
              href={addressWith({ model: model.id, building: null })}
            >
              <ModelCard model={model} />
            </Link>
          ))}
          <Problem>{error?.message}</Problem>
        </section>
      )}
      <section class="actions">
        <Link class="button" href={libraryAt({ building })}>
          <ScanSearch size={16} aria-hidden />
          {t("Find similar in 3D")}
        </Link>
        <Button
          class="for-editors"
          icon={isExtruded ? Check : Plus}
          disabled={!value || isExtruded}
          onClick={() => attempt(add)}
        >
          {isExtruded ? t("In the library") : t("Add to library")}
        </Button>
      </section>
    </>
  );
}
