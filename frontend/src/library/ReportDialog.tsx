import { useAnswer } from "../api/useAnswer";
import { count, counted } from "../format";
import { Facts, Problem } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { jobs } from "../state/jobs";
import { showReport } from "../state/library";
import { fetchReport } from "./adding";

const ROWS_SHOWN = 1000;

/** What a job that added models, or their details, did and did not do. */
export function ReportDialog({ job }: { job: number }) {
  const { value: report, error } = useAnswer(job, () => fetchReport(job));
  const models = (number: number, remark = "") => number > 0 && counted(number, "model") + remark;
  return (
    <Dialog title={jobs.value[job]?.title ?? "Report"} onClose={() => showReport(null)}>
      <Problem>{error?.message}</Problem>
      {report && (
        <>
          <Facts
            rows={[
              ["Added", models(report.added)],
              ["There already", models(report.known)],
              ["Details filled in", models(report.detailed)],
              ["Not on the map", models(report.without_crs, ", for want of a coordinate system")],
            ]}
          />
          {report.added + report.known + report.detailed === 0 && <p>Nothing was changed.</p>}
          {report.without_crs > 0 && (
            <p class="muted">
              To put them on the map, add the files again and name their coordinate system.
            </p>
          )}
          <Reasons title="Skipped" rows={report.skipped} />
          <Reasons title="Rows of the CSV that were not used" rows={report.unmatched} />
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
      <ul class="scroll">
        {rows.slice(0, ROWS_SHOWN).map(({ name, reason }, index) => (
          <li key={index}>
            <strong>{name}</strong>
            {reason}
          </li>
        ))}
        {rows.length > ROWS_SHOWN && <li>And {count(rows.length - ROWS_SHOWN)} more.</li>}
      </ul>
    </section>
  );
}
