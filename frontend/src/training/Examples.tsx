import { t } from "../i18n";
import { titleOf, type VersionId } from "../models/versions";
import { Tabs } from "../shell/controls";
import { oneOf, update } from "../state/route";
import type { RunDetail } from "./trainings";

const CASES = {
  hit: { label: t("Hits"), none: t("No hits."), picture: t("A building that it found") },
  miss: { label: t("Misses"), none: t("No misses."), picture: t("A building that it missed") },
  false_alarm: {
    label: t("False alarms"),
    none: t("No false alarms."),
    picture: t("A detection that matches no footprint"),
  },
};

const shownCase = oneOf("case", ["hit", "miss", "false_alarm"]);
const shownSide = oneOf("of", ["candidate", "current"]);

interface Props {
  pictures: RunDetail["pictures"];
  candidate: VersionId;
  current: VersionId;
}

export function Examples({ pictures, candidate, current }: Props) {
  const shown = pictures.filter(
    (each) => each.case === shownCase.value && each.side === shownSide.value,
  );
  const words = CASES[shownCase.value];
  return (
    <section class="version-trial examples" aria-label={t("Examples")}>
      <header>
        <Tabs
          label={t("Examples")}
          value={shownCase.value}
          options={Object.entries(CASES).map(([value, { label }]) => ({ value, label }))}
          onChange={(value) => update({ case: value })}
        />
        <Tabs
          label={t("From")}
          value={shownSide.value}
          options={[
            { value: "candidate", label: titleOf(candidate) },
            { value: "current", label: titleOf(current) },
          ]}
          onChange={(of) => update({ of })}
        />
      </header>
      <ul>
        {shown.map(({ url }) => (
          <li key={url}>
            <img src={url} alt={words.picture} loading="lazy" />
          </li>
        ))}
      </ul>
      {shown.length > 0 ? <OutlineKey /> : <p class="empty">{words.none}</p>}
    </section>
  );
}

export const OutlineKey = () => (
  <p class="outline-key muted">
    <span class="register">{t("Blue outline: your register")}</span>
    <span class="detected">{t("Orange outline: detected")}</span>
  </p>
);
