import { api, type Building, byId, call, type Layer, type Schemas } from "../api/client";
import { useAnswer } from "../api/useAnswer";
import { count, counted, measure } from "../format";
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
    <section aria-label="Residents">
      <h3>Residents</h3>
      {isHome ? (
        <p class="verdict">
          About {people(residents)}
          <span class="badge predicted">Estimated</span>
        </p>
      ) : (
        <p class="muted">Only residential buildings have an estimate.</p>
      )}
      <Facts
        rows={[
          [
            "Floor area",
            isHome && (
              <>
                {count(floor_area_m2)} m²{" "}
                <small>
                  {measure(floors)} {floors === 1 ? "floor" : "floors"},{" "}
                  {floors_assumed ? "assumed" : "recorded"}
                </small>
              </>
            ),
          ],
          [
            "District",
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
    return `Its share, by floor area, of the district’s ${counted(district?.population ?? 0, "resident")}.`;
  const reason = basis === "part_of_district" ? ", as the layer has only part of the district" : "";
  return `At ${measure(m2PerPerson)} m² a person${reason}.`;
}
