import { Check, Download, Scale } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { config } from "../config";
import { moment } from "../format";
import { t, tn } from "../i18n";
import { Button, Facts } from "../shell/controls";
import { Dialog } from "../shell/Dialog";
import { attempt } from "../state/notices";
import { update } from "../state/route";
import {
  classifiedOtherwise,
  classifyAgain,
  compare,
  isRunning,
  keyOf,
  nameOf,
  openedVersion,
  share,
  switchTo,
  type Task,
  titleOf,
  type Version,
} from "./versions";

interface Props {
  task: Task;
  version: Version;
}

interface CardProps extends Props {
  open: boolean;
  /** What an open card shows of the version's test, if it has had one. */
  test: ComponentChildren;
}

export function VersionCard({ task, version, open, test }: CardProps) {
  const [switching, setSwitching] = useState(false);
  const { id, report, download } = version;
  const inUse = id === task.in_use;
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (String(id) === openedVersion.value) card.current?.scrollIntoView();
  }, []);
  return (
    <article
      ref={card}
      class={`card layer version ${inUse ? "in-use" : ""}`}
      aria-label={titleOf(id)}
    >
      <header>
        <h3>{titleOf(id)}</h3>
        {inUse && (
          <span class="version-mark good">
            <Check size={14} aria-hidden />
            {t("In use")}
          </span>
        )}
        <small>{originOf(version)}</small>
        {!inUse && config.user.isAdministrator && (
          <Button
            class={open && !version.warning ? "primary" : ""}
            onClick={() => setSwitching(true)}
          >
            {t("Switch to this")}
          </Button>
        )}
      </header>
      {open && test ? test : <Headlines version={version} />}
      {id === null ? (
        <Details version={version} />
      ) : (
        <details>
          <summary>{t("Data and credits")}</summary>
          <Details version={version} />
        </details>
      )}
      {!inUse && !config.user.isAdministrator && (
        <small>{t("An administrator can switch to it.")}</small>
      )}
      <div class="buttons">
        {test && !open && (
          <Button onClick={() => update({ version: keyOf(id) })}>{t("Show its test")}</Button>
        )}
        {task.comparable && !inUse && (
          <Button
            class="for-editors"
            icon={Scale}
            disabled={isRunning("compare_version")}
            onClick={() => attempt(() => compare(task, id))}
          >
            {report?.current === task.in_use
              ? t("Test again against {version}", { version: nameOf(task.in_use) })
              : t("Test against {version}", { version: nameOf(task.in_use) })}
          </Button>
        )}
        {download && (
          <a class="button" href={download} download>
            <Download size={16} aria-hidden />
            {t("Download")}
          </a>
        )}
      </div>
      {switching && (
        <SwitchDialog task={task} version={version} onClose={() => setSwitching(false)} />
      )}
    </article>
  );
}

function originOf({ created, source, owner }: Version): string {
  if (!created) return t("Came with Eaves");
  const words = { source, owner, time: moment(created) };
  if (source)
    return owner
      ? t("Loaded from {source} by {owner}, {time}", words)
      : t("Loaded from {source}, {time}", words);
  return owner ? t("Trained here by {owner}, {time}", words) : t("Trained here, {time}", words);
}

function Headlines({ version }: { version: Version }) {
  return (
    <dl class="version-headlines">
      {version.figures.map(({ label, value }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{share(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

function Details({ version }: { version: Version }) {
  return (
    <Facts
      rows={[
        [t("Learnt from"), version.data],
        [t("Credits"), version.credits.map((credit) => <p key={credit}>{credit}</p>)],
        [t("Method"), version.method],
        [t("Name"), version.name],
      ]}
    />
  );
}

function SwitchDialog({ task, version, onClose }: Props & { onClose(): void }) {
  const { id, warning } = version;
  const outdated = classifiedOtherwise(task, version);
  const [again, setAgain] = useState(true);

  async function run() {
    await switchTo(task, id, Boolean(warning));
    if (again) await attempt(() => classifyAgain(outdated));
  }

  return (
    <Dialog
      title={t("Switch to {version}?", { version: nameOf(id) })}
      onClose={onClose}
      action={{ label: warning ? t("Switch all the same") : t("Switch"), run }}
    >
      {warning && <p class="caution">{warning}</p>}
      <p>
        {t("It will take the place of {version} for everyone.", { version: nameOf(task.in_use) })}{" "}
        {task.task === "detector"
          ? t(
              "Buildings that were detected before stay as they are, and you can go back at any time.",
            )
          : t("Recorded and corrected values stay as they are, and you can go back at any time.")}
      </p>
      {outdated.length > 0 && (
        <label class="tick">
          <input type="checkbox" checked={again} onChange={() => setAgain(!again)} />
          {tn(
            "Classify {count} layer again now",
            "Classify {count} layers again now",
            outdated.length,
          )}
        </label>
      )}
    </Dialog>
  );
}
