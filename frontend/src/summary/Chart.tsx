import { count } from "../format";
import { t } from "../i18n";
import { Dot } from "../shell/controls";
import { area, classesOf, partOf, percent, type Row, SORTINGS, type Sorting } from "./classes";

const MEASURES = [
  { measure: "counts", heading: t("By count"), format: count },
  { measure: "areas_m2", heading: t("By footprint area"), format: area },
] as const;

/** A bar chart that is also a table, so that it can be read out and copied. */
export function Chart({ row, sorting }: { row: Row; sorting: Sorting }) {
  const { title } = SORTINGS[sorting];
  return (
    <section class={`card share-chart of-${sorting}`}>
      <table aria-label={title}>
        <thead>
          <tr>
            <th scope="col">
              <h2>{title}</h2>
            </th>
            {MEASURES.map(({ heading }) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {classesOf(row, sorting).map((each) => (
            <tr key={each.value} style={{ "--colour": each.colour }}>
              <th scope="row">
                <span>
                  <Dot colour={each.colour} />
                  {each.label}
                </span>
              </th>
              {MEASURES.map(({ measure, format }) => {
                const { amount, share } = partOf(row, sorting, measure, each);
                return (
                  <td key={measure}>
                    <div style={{ "--share": share }}>
                      <data value={amount}>{format(amount)}</data> <small>{percent(share)}</small>
                    </div>
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
