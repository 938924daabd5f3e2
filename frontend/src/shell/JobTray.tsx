import {
  Ban,
  ChevronDown,
  ChevronUp,
  CircleAlert,
  CircleCheck,
  Clock,
  LoaderCircle,
  Upload,
} from "lucide-preact";
import { useState } from "preact/hooks";
import type { Job } from "../api/client";
import { moment } from "../format";
import { t, tn } from "../i18n";
import { command, isActive, justEnded, listedJobs, readsImagery } from "../state/jobs";
import { currentLayer } from "../state/layers";
import { hasReport, showReport } from "../state/library";
import { page } from "../state/route";
import { progressOf, transfers } from "../state/transfers";
import { Button, JobProgress, Progress } from "./controls";
import { Link } from "./Link";

const ICONS = {
  queued: Clock,
  running: LoaderCircle,
  succeeded: CircleCheck,
  failed: CircleAlert,
  cancelled: Ban,
};
const STATES = {
  queued: t("queued"),
  running: t("running"),
  succeeded: t("succeeded"),
  failed: t("failed"),
  cancelled: t("cancelled"),
};

/** Shows jobs while they run and for a moment after, or all the recent ones when it is opened. */
export function JobTray() {
  const [open, setOpen] = useState(false);
  const jobs = listedJobs.value;
  // The Data page itself shows uploads and readings, and the map its layer's detection.
  const onDataPage = page.value === "/data/";
  const isOnPage = (job: Job) =>
    onDataPage ? readsImagery(job) : isActive(job) && job.id === currentLayer.value?.detection?.job;
  const uploads = onDataPage ? [] : transfers.value.filter(({ files }) => files);
  if (jobs.length + uploads.length === 0) return null;

  const active = jobs.filter(isActive);
  const shown = open
    ? jobs
    : jobs
        .filter((job) => isActive(job) || justEnded.value.includes(job.id))
        .filter((job) => !isOnPage(job));
  const expanded = open || !shown.every(isActive);
  const toggle = () => {
    setOpen(!expanded);
    justEnded.value = [];
  };
  return (
    <section class="tray card" aria-label={t("Jobs")}>
      <ul aria-live="polite" tabIndex={open ? 0 : undefined}>
        {uploads.map((transfer) => (
          <li key={transfer.key} class={`job ${transfer.error ? "failed" : ""}`}>
            <Upload size={18} aria-hidden />
            <div>
              <strong>{t("Upload {name}", { name: transfer.details.name })}</strong>
              {transfer.error ? <p>{transfer.error}</p> : <Progress {...progressOf(transfer)} />}
            </div>
            <Link class="button" href="/data/">
              {t("Show")}
            </Link>
          </li>
        ))}
        {shown.map((job) => (
          <JobRow key={job.id} job={job} />
        ))}
      </ul>
      <button type="button" aria-expanded={expanded} onClick={toggle}>
        {active.length > 0
          ? tn("Jobs: {count} under way", "Jobs: {count} under way", active.length)
          : t("Jobs")}
        {expanded ? <ChevronDown size={16} /> : <ChevronUp size={16} />}
      </button>
    </section>
  );
}

function JobRow({ job }: { job: Job }) {
  const Icon = ICONS[job.state];
  const outcome = job.state === "cancelled" ? t("Cancelled") : job.error || job.message;
  return (
    <li class={`job ${job.state}`}>
      <Icon size={18} aria-label={STATES[job.state]} />
      <div>
        <strong>{job.title}</strong>
        {isActive(job) ? <JobProgress job={job} /> : <p title={moment(job.created)}>{outcome}</p>}
      </div>
      {isActive(job) && (
        <Button class="for-editors" onClick={() => command("cancel", job.id)}>
          {t("Cancel")}
        </Button>
      )}
      {job.question && readsImagery(job) ? (
        <Link class="button for-editors" href="/data/">
          {t("Answer")}
        </Link>
      ) : (
        ["failed", "cancelled"].includes(job.state) && (
          <Button class="for-editors" onClick={() => command("retry", job.id)}>
            {t("Retry")}
          </Button>
        )
      )}
      {hasReport(job) && <Button onClick={() => showReport(job.id)}>{t("Report")}</Button>}
      {job.download && (
        <a class="button" href={job.download} download>
          {t("Save")}
        </a>
      )}
    </li>
  );
}
