import { Download, X } from "lucide-preact";
import { api, byId, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { rich, t } from "../i18n";
import { Button, Choice, Problem, Progress } from "../shell/controls";
import { Link } from "../shell/Link";
import { currentLayer, layers } from "../state/layers";
import { go, update } from "../state/route";
import { Assumptions } from "./Assumptions";
import { people } from "./basis";
import { Chart } from "./Chart";
import { area, type Row } from "./classes";
import { Districts } from "./Districts";
import { districtId, OUTSIDE, summaryOf } from "./state";

/** Where the decimal mark is a comma, Excel expects semicolons between the cells. */
const DELIMITER = (0.5).toLocaleString().includes(",") ? "semicolon" : "comma";

export function SummaryPage() {
  const layer = currentLayer.value;
  if (layer) return <Summary key={layer.id} layer={layer} />;
  return (
    <main class="page welcome">
      <h1>{layers.value.length > 0 ? t("That layer is not here") : t("Nothing to sum up yet")}</h1>
      <p>
        {t(
          "A summary counts a layer’s buildings by use, shape and district, and estimates their residents.",
        )}{" "}
        <Link href="/data/">{t("Load or restore footprints under Data.")}</Link>
      </p>
    </main>
  );
}

function Summary({ layer }: { layer: Layer }) {
  const { value, error, loading } = useAnswer([layer.id, layer.revision], (signal) =>
    call(api.GET("/api/layers/{id}/breakdown/", { ...byId(layer.id), signal })),
  );
  return (
    <main class="page summary-page" aria-busy={loading}>
      <header>
        <h1>{t("Summary")}</h1>
        <Choice
          label={t("Layer")}
          value={String(layer.id)}
          options={layers.value.map(({ id, name }) => ({ value: String(id), label: name }))}
          onChange={(id) => go(summaryOf(Number(id)))}
        />
        <a
          class="button primary"
          href={`/api/layers/${layer.id}/breakdown/csv/?delimiter=${DELIMITER}`}
          download
        >
          <Download size={16} aria-hidden />
          {t("Download table")}
        </a>
      </header>
      <Problem>{error?.message}</Problem>
      {!value && loading && <Progress label={t("Counting the buildings")} />}
      {!layer.classification && (
        <p class="caution">
          <span>
            {rich(
              "This layer is not classified yet, so it has no estimate of residents. If no job is under way, {classifyIt}.",
              { classifyIt: <Link href="/data/">{t("classify it under Data")}</Link> },
            )}
          </span>
        </p>
      )}
      {value && <Breakdown layer={layer} breakdown={value} />}
    </main>
  );
}

function Breakdown({ layer, breakdown }: { layer: Layer; breakdown: Schemas["Breakdown"] }) {
  const chosen = breakdown.districts.find(({ id }) => String(id ?? OUTSIDE) === districtId.value);
  const row = chosen ?? breakdown.whole;
  return (
    <>
      {chosen && (
        <div class="summary-scope">
          <h2>{chosen.name}</h2>
          <Button icon={X} onClick={() => update({ district: null })}>
            {t("Show the whole layer")}
          </Button>
        </div>
      )}
      <Figures row={row} />
      <div class="share-charts">
        <Chart row={row} sorting="use" />
        <Chart row={row} sorting="use_type" />
        <Chart row={row} sorting="shape" />
      </div>
      <Districts layer={layer} breakdown={breakdown} chosen={chosen} />
      <Assumptions layer={layer} breakdown={breakdown} />
    </>
  );
}

function Figures({ row }: { row: Row }) {
  const residents =
    row.population === null ? t("Residents, from floor area alone") : t("Residents, estimated");
  const figures = {
    [t("Buildings")]: count(row.buildings),
    [t("Footprint area")]: area(row.area_m2),
    [t("Residential floor area")]: row.residents === null ? "–" : area(row.floor_area_m2),
    [residents]: row.residents === null ? "–" : people(row.residents),
  };
  return (
    <dl class="key-figures">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name} class="card">
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
