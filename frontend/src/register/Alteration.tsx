/** What one alteration did to a building, for its history. */

import type { Schemas } from "../api/client";
import { count } from "../format";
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
          <Picture title="Before" outline={was} other={is} area={before.area_m2} />
          {isProposal ? (
            <Picture title="In the imagery" outline={is} other={was} />
          ) : (
            <Picture title="After" outline={is} other={was} area={after.area_m2} />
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
        <span class="outline">No building</span>
      )}
      <figcaption>
        {title}
        {outline && area !== undefined && `, ${count(area)} m²`}
      </figcaption>
    </figure>
  );
}

function Differences({ before, after }: { before: State; after: State }) {
  const names = Object.keys({ ...before.attributes, ...after.attributes });
  const rows = [
    ["Id", before.source_id, after.source_id],
    ...names.map((name) => [name, before.attributes?.[name], after.attributes?.[name]]),
  ];
  return rows
    .filter(([, was, is]) => was !== is)
    .map(([name, was = "none", is = "none"], row) => (
      <p key={row}>
        {String(name)} was {String(was)} → <strong>{String(is)}</strong>
      </p>
    ));
}
