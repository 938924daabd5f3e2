import { useState } from "preact/hooks";

/** Runs what the user asks for, one thing at a time, and keeps its failure to show in place. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  async function run(action: () => Promise<unknown>): Promise<void> {
    if (busy) return;
    setBusy(true);
    setError("");
    await action().catch((failure: Error) => setError(failure.message));
    setBusy(false);
  }
  return { run, busy, error };
}
