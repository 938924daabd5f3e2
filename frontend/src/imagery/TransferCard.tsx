import { Upload } from "lucide-preact";
import { FilePicker } from "../data/DropZone";
import { Button, Problem, Progress } from "../shell/controls";
import { discard, progressOf, resume, type Transfer, transfers } from "../state/transfers";

export function TransferCards() {
  return <>{transfers.value.map(card)}</>;
}

function card(transfer: Transfer) {
  const { key, details, parts, files, running, error } = transfer;
  const { label, done } = progressOf(transfer);
  return (
    <article key={key} class="card collection" aria-label={`Upload of ${details.name}`}>
      <div class="thumbnail">
        <Upload size={28} aria-hidden />
      </div>
      <div class="layer">
        <header>
          <h3>{details.name}</h3>
        </header>
        <Progress
          label={`${running ? "Uploading:" : "Stopped at"} ${label}`}
          done={done}
          still={!running}
        />
        <Problem>{error}</Problem>
        {running && <p class="muted">Keep this tab open. You can use the map meanwhile.</p>}
        {!files && (
          <p>
            Drop or choose{" "}
            {parts.length > 1
              ? `the same files (${parts[0]?.name} and the others)`
              : parts[0]?.name}{" "}
            again, and the upload goes on from here.
          </p>
        )}
        <footer>
          {!files && <FilePicker class="button primary">Choose the files</FilePicker>}
          {!files && parts.length > 1 && (
            <FilePicker class="button" folder>
              Choose their folder
            </FilePicker>
          )}
          {files && !running && (
            <Button class="primary" onClick={() => resume(transfer)}>
              Resume
            </Button>
          )}
          <Button onClick={() => discard(transfer)}>Cancel upload</Button>
        </footer>
      </div>
    </article>
  );
}
