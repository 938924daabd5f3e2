import {
  Ban,
  ChevronDown,
  ChevronUp,
  CircleAlert,
  CircleCheck,
  Clock,
  LoaderCircle,
} from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, byId, call, type Job } from "../api/client";
import { moment } from "../format";
import { isActive, listedJobs, track } from "../state/jobs";
import { attempt } from "../state/notices";
import { Button, Progress } from "./controls";

const ICONS = {
  queued: Clock,
  running: LoaderCircle,
  succeeded: CircleCheck,
  failed: CircleAlert,
  cancelled: Ban,
};
const LINGER_MS = 4000;

/** Shows jobs while they run and for a moment after, or all the recent ones when it is opened. */
export function JobTray() {
  const [open, setOpen] = useState(false);
  const [watched, setWatched] = useState<number[]>([]);
  const jobs = listedJobs.value;
  const active = jobs.filter(isActive).map((job) => job.id);

  useEffect(() => {
    setWatched((ids) => [...ids, ...active]);
    if (active.length > 0) return;
    const failed = jobs.filter((job) => job.state === "failed").map((job) => job.id);
    const keepFailures = () => setWatched((ids) => ids.filter((id) => failed.includes(id)));
    const timer = setTimeout(keepFailures, LINGER_MS);
    return () => clearTimeout(timer);
  }, [active.join()]);

  if (jobs.length === 0) return null;
  const shown = open ? jobs : jobs.filter((job) => isActive(job) || watched.includes(job.id));
  const expanded = open || shown.length > active.length;
  const toggle = () => {
    setOpen(!expanded);
    setWatched(active);
  };
  return (
    <section class="tray card" aria-label="Jobs">
      <ul aria-live="polite">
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
      {["failed", "cancelled"].includes(job.state) && (
        <Button onClick={send("retry")}>Retry</Button>
      )}
      {job.download && (
        <a class="button" href={job.download} download>
          Save
        </a>
      )}
    </li>
  );
}
