import { RefreshCw, Undo2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { config } from "../config";
import { moment } from "../format";
import { rich, t, tn } from "../i18n";
import { Button } from "../shell/controls";
import { isActive, jobs } from "../state/jobs";
import { attempt } from "../state/notices";
import { Report } from "./Report";
import { VersionCard } from "./VersionCard";
import {
  classifiedOtherwise,
  classifyAgain,
  keyOf,
  nameOf,
  openedVersion,
  switchTo,
  type Task,
  type Version,
} from "./versions";

interface Props {
  task: Task;
  testOf?(version: Version): ComponentChildren;
  children: ComponentChildren;
}

const RECENT_VERSIONS = 3;

const reportOf = ({ id, report }: Version) => report && <Report id={id} report={report} />;

export function TaskSection({ task, testOf = reportOf, children }: Props) {
  const { versions } = task;
  const inUse = versions.find(({ id }) => id === task.in_use);
  const opened = versions.find(({ id }) => keyOf(id) === openedVersion.value) ?? versions[0];
  const [latest] = task.switches;
  const isShown = (version: Version) =>
    [opened, inUse, ...versions.slice(0, RECENT_VERSIONS)].includes(version) || version.id === null;
  const earlier = versions.filter((version) => !isShown(version));
  const card = (version: Version) => (
    <VersionCard
      key={version.name}
      task={task}
      version={version}
      open={version === opened}
      test={testOf(version)}
    />
  );
  return (
    <section class="stack" aria-label={t("{task} model", { task: task.title })}>
      <header>
        <div>
          <h2>{task.title}</h2>
          <p class="empty">
            {task.purpose}{" "}
            {rich("In use: {version}.", { version: <strong>{nameOf(task.in_use)}</strong> })}
          </p>
        </div>
        {latest && config.user.isAdministrator && (
          <Button icon={Undo2} onClick={() => attempt(() => switchTo(task, latest.before))}>
            {t("Go back to {before}", { before: nameOf(latest.before) })}
          </Button>
        )}
      </header>
      {inUse && <Outdated task={task} version={inUse} />}
      {children}
      {versions.filter(isShown).map(card)}
      {earlier.length > 0 && (
        <details>
          <summary>{t("Earlier versions ({count})", { count: earlier.length })}</summary>
          <div class="stack">{earlier.map(card)}</div>
        </details>
      )}
      {latest && <Switches task={task} />}
    </section>
  );
}

function Outdated({ task, version }: { task: Task; version: Version }) {
  const outdated = classifiedOtherwise(task, version);
  const busy = Object.values(jobs.value).some(
    (job) => job.kind === "classify_layer" && isActive(job),
  );
  if (outdated.length === 0 || busy) return null;
  return (
    <div class="caution version-offer">
      <p>
        {t(
          "The map still shows another version’s answers for {layers}. Recorded and corrected values will stay as they are.",
          { layers: outdated.map(({ name }) => name).join(", ") },
        )}
      </p>
      <Button
        class="for-editors"
        icon={RefreshCw}
        onClick={() => attempt(() => classifyAgain(outdated))}
      >
        {tn("Classify {count} layer again", "Classify {count} layers again", outdated.length)}
      </Button>
    </div>
  );
}

function Switches({ task }: { task: Task }) {
  return (
    <details>
      <summary>{t("History of switches")}</summary>
      <table>
        <tbody>
          {task.switches.map(({ id, time, user, before, after, despite }) => (
            <tr key={id}>
              <th scope="row">{moment(time)}</th>
              <td>{user}</td>
              <td>
                {t("From {before} to {after}", { before: nameOf(before), after: nameOf(after) })}
                {despite && <p class="muted">{t("Warned: {warning}", { warning: despite })}</p>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
