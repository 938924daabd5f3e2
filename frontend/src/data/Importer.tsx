import { useEffect, useState } from "preact/hooks";
import { offer, waiting } from "./files";
import { ImportDialog } from "./ImportDialog";

/** Takes files that are dropped anywhere on the page, and walks through them one at a time. */
export function Importer() {
  const [hovering, setHovering] = useState(false);
  const [turn, setTurn] = useState(0);

  useEffect(() => {
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(true);
    });
    addEventListener("dragleave", (event) => event.relatedTarget || setHovering(false));
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      setHovering(false);
      offer([...event.dataTransfer.files]);
    });
  }, []);

  const [file, ...rest] = waiting.value;
  const next = () => {
    waiting.value = rest;
    setTurn(turn + 1);
  };
  return (
    <>
      {hovering && <div class="drop-veil">Drop to import</div>}
      {file && <ImportDialog key={turn} file={file} onClose={next} />}
    </>
  );
}
