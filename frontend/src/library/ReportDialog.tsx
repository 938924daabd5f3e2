import { useAnswer } from "../api/useAnswer";
import { count } from "../format";
import { t, tn } from "../i18n";
import { Facts, Problem, Scroll } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { jobs } from "../state/jobs";
import { showReport } from "../state/library";
import { fetchReport } from "./adding";

const ROWS_SHOWN = 1000;

/** What a job that added models, or their details, did and did not do. */
export function ReportDialog({ job }: { job: number }) {
  const { value: report, error } = useAnswer(job, () => fetchReport(job));
  const models = (number: number) => number > 0 && tn("{count} model", "{count} models", number);
  return (
    <Dialog title={jobs.value[job]?.title ?? t("Report")} onClose={() => showReport(null)}>
      <Problem>{error?.message}</Problem>
      {report && (
        <>
          <Facts
            rows={[
              [t("Added"), models(report.added)],
              [t("There already"), models(report.known)],
              [t("Details filled in"), models(report.detailed)],
              [
                t("Not on the map"),
                report.without_crs > 0 &&
                  tn(
                    "{count} model, for want of a coordinate system",
                    "{count} models, for want of a coordinate system",
                    report.without_crs,
                  ),
              ],
            ]}
          />
          {report.added + report.known + report.detailed === 0 && (
            <p>{t("Nothing was changed.")}</p>
          )}
          {report.without_crs > 0 && (
            <p class="muted">
              {t("To put them on the map, add the files again and name their coordinate system.")}
            </p>
          )}
          <Reasons title={t("Skipped")} rows={report.skipped} />
          <Reasons title={t("Rows of the CSV that were not used")} rows={report.unmatched} />
        </>
      )}
    </Dialog>
  );
}

export function Reasons({
  title,
  rows,
}: {
  title: string;
  rows: { name: string; reason: string }[];
}) {
  if (rows.length === 0) return null;
  return (
    <section class="reasons" aria-label={title}>
      <h3>
        {title}: {count(rows.length)}
      </h3>
      <Scroll>
        <ul>
          {rows.slice(0, ROWS_SHOWN).map(({ name, reason }, index) => (
            <li key={index}>
              <strong>{name}</strong>
              {reason}
            </li>
          ))}
          {rows.length > ROWS_SHOWN && (
            <li>{tn("And {count} more.", "And {count} more.", rows.length - ROWS_SHOWN)}</li>
          )}
        </ul>
      </Scroll>
    </section>
  );
}
