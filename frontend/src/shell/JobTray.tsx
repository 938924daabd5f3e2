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
import { api, byId, call, type Job } from "../api/client";
import { moment } from "../format";
import { isActive, justEnded, listedJobs, readsImagery, track } from "../state/jobs";
import { attempt } from "../state/notices";
import { page } from "../state/route";
import { progressOf, transfers } from "../state/transfers";
import { Button, Progress } from "./controls";
import { Link } from "./Link";

const ICONS = {
  queued: Clock,
  running: LoaderCircle,
  succeeded: CircleCheck,
  failed: CircleAlert,
  cancelled: Ban,
};

/** Shows jobs while they run and for a moment after, or all the recent ones when it is opened. */
export function JobTray() {
  const [open, setOpen] = useState(false);
  const jobs = listedJobs.value;
  // There, each upload and each reading has a card.
  const onDataPage = page.value === "/data/";
  const uploads = onDataPage ? [] : transfers.value.filter(({ files }) => files);
  if (jobs.length + uploads.length === 0) return null;

  const active = jobs.filter(isActive);
  const shown = open
    ? jobs
    : jobs
        .filter((job) => isActive(job) || justEnded.value.includes(job.id))
        .filter((job) => !(onDataPage && readsImagery(job)));
  const expanded = open || !shown.every(isActive);
  const toggle = () => {
    setOpen(!expanded);
    justEnded.value = [];
  };
  return (
    <section class="tray card" aria-label="Jobs">
      <ul aria-live="polite">
        {uploads.map((transfer) => (
          <li key={transfer.key} class={`job ${transfer.error ? "failed" : ""}`}>
            <Upload size={18} aria-hidden />
            <div>
              <strong>Upload {transfer.details.name}</strong>
              {transfer.error ? <p>{transfer.error}</p> : <Progress {...progressOf(transfer)} />}
            </div>
            <Link class="button" href="/data/">
              Show
            </Link>
          </li>
        ))}
        {shown.map((job) => (
          <JobRow key={job.id} job={job} />
        ))}
      </ul>
      <button type="button" aria-expanded={expanded} onClick={toggle}>
        {active.length > 0 ? `Jobs: ${active.length} under way` : "Jobs"}
        {expanded ? <ChevronDown size={16} /> : <ChevronUp size={16} />}
      </button>
    </section>
  );
}

function JobRow({ job }: { job: Job }) {
  const Icon = ICONS[job.state];
  const send = (verb: "cancel" | "retry") => () =>
    attempt(async () => track(await call(api.POST(`/api/jobs/{id}/${verb}/`, byId(job.id)))));
  const outcome = job.state === "cancelled" ? "Cancelled" : job.error || job.message;
  return (
    <li class={`job ${job.state}`}>
      <Icon size={18} aria-label={job.state} />
      <div>
        <strong>{job.title}</strong>
        {isActive(job) ? (
          <Progress label={job.message || "Waiting for a worker"} done={job.progress} />
        ) : (
          <p title={moment(job.created)}>{outcome}</p>
        )}
      </div>
      {isActive(job) && <Button onClick={send("cancel")}>Cancel</Button>}
      {job.question && readsImagery(job) ? (
        <Link class="button" href="/data/">
          Answer
        </Link>
      ) : (
        ["failed", "cancelled"].includes(job.state) && (
          <Button onClick={send("retry")}>Retry</Button>
        )
      )}
      {job.download && (
        <a class="button" href={job.download} download>
          Save
        </a>
      )}
    </li>
  );
}
