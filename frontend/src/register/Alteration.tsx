/** What one alteration did to a building, for its history. */

import type { Schemas } from "../api/client";
import { squareMetres } from "../format";
import { t } from "../i18n";
import { type Footprint, Outline } from "../map/Outline";
import { DEEDS } from "./words";

interface State {
  source_id?: string;
  geometry?: Footprint;
  proposed_outline?: Footprint | null;
  area_m2?: number;
  attributes?: Record<string, unknown>;
  retired?: string;
}

export function Alteration(edit: Schemas["Edit"]) {
  const before = edit.before as State;
  const after = { ...before, ...(edit.after as State) };
  const isProposal = edit.kind === "flagged" && after.proposed_outline;
  const was = before.retired ? undefined : before.geometry;
  const is = isProposal || (after.retired ? undefined : after.geometry);
  return (
    <>
      <p>
        <strong>{DEEDS[(edit.kind === "retired" && after.retired) || edit.kind]}</strong>
      </p>
      {was !== is && (
        <div class="before-after">
          <Picture title={t("Before")} outline={was} other={is} area={before.area_m2} />
          {isProposal ? (
            <Picture title={t("In the imagery")} outline={is} other={was} />
          ) : (
            <Picture title={t("After")} outline={is} other={was} area={after.area_m2} />
          )}
        </div>
      )}
      {edit.kind !== "created" && <Differences before={before} after={after} />}
    </>
  );
}

function Picture(props: { title: string; outline?: Footprint; other?: Footprint; area?: number }) {
  const { title, outline, other, area } = props;
  return (
    <figure>
      {outline ? (
        <Outline geometry={outline} other={other} colour="#9fcac4" />
      ) : (
        <span class="outline">{t("No building")}</span>
      )}
      <figcaption>
        {title}
        {outline && area !== undefined && `, ${squareMetres(area)}`}
      </figcaption>
    </figure>
  );
}

function Differences({ before, after }: { before: State; after: State }) {
  const names = Object.keys({ ...before.attributes, ...after.attributes });
  const rows = [
    [t("Id"), before.source_id, after.source_id],
    ...names.map((name) => [name, before.attributes?.[name], after.attributes?.[name]]),
  ];
  return rows
    .filter(([, was, is]) => was !== is)
    .map(([name, was = t("none"), is = t("none")], row) => (
      <p key={row}>
        {t("{name} was {value}", { name, value: String(was) })} → <strong>{String(is)}</strong>
      </p>
    ));
}
