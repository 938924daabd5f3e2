import { config } from "../config";
import { probability, squareMetres } from "../format";
import { t } from "../i18n";
import { Link } from "../shell/Link";
import { Pager } from "../shell/Pager";
import { Sign } from "./Sign";
import { queueAddress, state } from "./state";
import { type Case, KINDS, STATES, titleOf } from "./words";

export const PAGE_CASES = 20;

export function CaseList({ results, count }: { results: Case[]; count: number }) {
  if (count === 0) return null;
  return (
    <section aria-label={t("List of cases")}>
      <h3>{STATES[state.value]}</h3>
      <ul class="case-list">
        {results.map((each) => (
          <li key={each.id}>
            <Link href={queueAddress(each)}>
              <Sign kind={each.change} />
              <span>
                {KINDS[each.change].label}, {squareMetres(each.size_m2)}
                <small>{[titleOf(each), remarkOn(each)].filter(Boolean).join(" · ")}</small>
              </span>
              <small title={t("Confidence")}>
                {each.origin !== "drawn" && probability(each.confidence)}
              </small>
            </Link>
          </li>
        ))}
      </ul>
      <Pager label={t("Pages of cases")} total={count} size={PAGE_CASES} />
    </section>
  );
}

function remarkOn({ decision, held_by }: Case) {
  if (decision) return [decision.user, decision.note].filter(Boolean).join(": ");
  return held_by && held_by !== config.user.name && t("with {user}", { user: held_by });
}
