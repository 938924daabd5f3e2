import { Upload } from "lucide-preact";
import { FilePicker } from "../data/DropZone";
import { t } from "../i18n";
import { Button, Problem, Progress } from "../shell/controls";
import { discard, progressOf, resume, type Transfer, transfers } from "../state/transfers";

export function TransferCards() {
  return <>{transfers.value.map(card)}</>;
}

function card(transfer: Transfer) {
  const { key, details, parts, files, running, error } = transfer;
  const { label, done } = progressOf(transfer);
  return (
    <article
      key={key}
      class="card collection"
      aria-label={t("Upload of {name}", { name: details.name })}
    >
      <div class="thumbnail">
        <Upload size={28} aria-hidden />
      </div>
      <div class="layer">
        <header>
          <h3>{details.name}</h3>
        </header>
        <Progress
          label={
            running
              ? t("Uploading: {progress}", { progress: label })
              : t("Stopped at {progress}", { progress: label })
          }
          done={done}
          still={!running}
        />
        <Problem>{error}</Problem>
        {running && <p class="muted">{t("Keep this tab open. You can use the map meanwhile.")}</p>}
        {!files && (
          <p>
            {parts.length > 1
              ? t(
                  "Drop or choose the same files ({name} and the others) again, and the upload goes on from here.",
                  { name: parts[0]?.name },
                )
              : t("Drop or choose {name} again, and the upload goes on from here.", {
                  name: parts[0]?.name,
                })}
          </p>
        )}
        <footer>
          {!files && <FilePicker class="button primary">{t("Choose the files")}</FilePicker>}
          {!files && parts.length > 1 && (
            <FilePicker class="button" folder>
              {t("Choose their folder")}
            </FilePicker>
          )}
          {files && !running && (
            <Button class="primary" onClick={() => resume(transfer)}>
              {t("Resume")}
            </Button>
          )}
          <Button onClick={() => discard(transfer)}>{t("Cancel upload")}</Button>
        </footer>
      </div>
    </article>
  );
}
