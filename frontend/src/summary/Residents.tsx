import { api, type Building, byId, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { measure, squareMetres } from "../format";
import { t, tn } from "../i18n";
import { Facts } from "../shell/controls";
import { Link } from "../shell/Link";
import { people } from "./basis";
import { summaryOf } from "./state";

export function Residents({ building, layer }: { building: Building; layer: Layer }) {
  const { value } = useAnswer([building.id, layer.revision], async (signal) => ({
    id: building.id,
    ...(await call(api.GET("/api/buildings/{id}/residents/", { ...byId(building.id), signal }))),
  }));
  if (value?.id !== building.id) return null;
  const { residents, district, floors, floors_assumed, floor_area_m2 } = value;
  const isHome = residents !== null && floor_area_m2 > 0;
  if (!isHome && !district) return null;
  return (
    <section aria-label={t("Residents")}>
      <h3>{t("Residents")}</h3>
      {isHome ? (
        <p class="verdict">
          {t("About {number}", { number: people(residents) })}
          <span class="badge predicted">{t("Estimated")}</span>
        </p>
      ) : (
        <p class="muted">{t("Only residential buildings have an estimate.")}</p>
      )}
      <Facts
        rows={[
          [
            t("Floor area"),
            isHome && (
              <>
                {squareMetres(floor_area_m2)}{" "}
                <small>
                  {tn("{count} floor", "{count} floors", Math.ceil(floors), {
                    count: measure(floors),
                  })}
                  , {floors_assumed ? t("assumed") : t("recorded")}
                </small>
              </>
            ),
          ],
          [
            t("District"),
            district && <Link href={summaryOf(layer.id, district.id)}>{district.name}</Link>,
          ],
        ]}
      />
      {isHome && <p class="muted">{basisOf(value, floor_area_m2 / residents)}</p>}
    </section>
  );
}

function basisOf({ basis, district }: Schemas["BuildingResidents"], m2PerPerson: number): string {
  if (basis === "district_total")
    return tn(
      "Its share, by floor area, of the district’s {count} resident.",
      "Its share, by floor area, of the district’s {count} residents.",
      district?.population ?? 0,
    );
  const area = measure(m2PerPerson);
  return basis === "part_of_district"
    ? t("At {area} m² a person, as the layer has only part of the district.", { area })
    : t("At {area} m² a person.", { area });
}
