import { Search as SearchIcon } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, call, type Layer } from "../api/client";
import { afterTyping, useAnswer } from "../api/useAnswer";
import { swatch } from "../config";
import { t, tn } from "../i18n";
import { Dot } from "../shell/controls";
import { minConfidence } from "../state/layers";

const SHOWN = 8;

export function Search({ layer, onPick }: { layer: Layer; onPick(building: number): void }) {
  const [text, setText] = useState("");
  const [open, setOpen] = useState(false);
  const [cursor, setCursor] = useState(0);
  const search = text.trim();

  const find = (signal?: AbortSignal) => {
    const params = {
      path: { id: layer.id },
      query: { search, limit: SHOWN, min_confidence: minConfidence.value },
    };
    return call(api.GET("/api/layers/{id}/buildings/", { params, signal }));
  };
  const found = useAnswer([search, layer.revision, minConfidence.value], async (signal) => {
    if (!search) return undefined;
    await afterTyping();
    return find(signal);
  });
  const results = found.value?.results ?? [];
  const more = (found.value?.count ?? 0) - results.length;
  const expanded = open && Boolean(search && (found.value || found.error));

  function pick(id: number | undefined) {
    if (id === undefined) return;
    setOpen(false);
    onPick(id);
  }

  async function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && results.length > 0) {
      event.preventDefault();
      setOpen(true);
      setCursor((cursor + step + results.length) % results.length);
    }
    if (event.key === "Escape") setOpen(false);
    if (event.key === "Enter") event.preventDefault(); // In a dialog, it would save the form.
    // A quick typist presses Enter while the list still answers an earlier text.
    if (event.key === "Enter" && search)
      pick(found.loading ? (await find()).results[0]?.id : results[cursor]?.id);
  }

  return (
    <search class="search card">
      <SearchIcon size={16} aria-hidden />
      <input
        type="text"
        role="combobox"
        aria-label={t("Search by id, name or address")}
        placeholder={t("Search by id, name or address")}
        aria-controls="matches"
        aria-expanded={expanded}
        aria-activedescendant={expanded && results[cursor] ? `match-${cursor}` : undefined}
        autocomplete="off"
        maxLength={200}
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setCursor(0);
          setOpen(true);
        }}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      <div hidden={!expanded}>
        <div id="matches" role="listbox" aria-label={t("Matches")}>
          {results.map(({ id, name, address, source_id, use }, index) => (
            <div
              key={id}
              id={`match-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === cursor}
              onMouseDown={() => pick(id)}
            >
              <Dot colour={swatch("use", use).colour} />
              <strong>{name || address || source_id}</strong>
              <small>{(name && address) || ((name || address) && source_id)}</small>
            </div>
          ))}
        </div>
        {results.length === 0 && <p>{found.error?.message ?? t("No building matches.")}</p>}
        {more > 0 && (
          <p>
            {tn(
              "{count} more. Keep typing to narrow them down.",
              "{count} more. Keep typing to narrow them down.",
              more,
            )}
          </p>
        )}
      </div>
    </search>
  );
}
