import { useEffect, useState } from "preact/hooks";

const TYPING_PAUSE_MS = 120;

export const pause = (ms: number) => new Promise((resume) => setTimeout(resume, ms));
/** Long enough for the next key to abort a question before it is sent. */
export const afterTyping = () => pause(TYPING_PAUSE_MS);

interface Answer<T> {
  value?: T;
  error?: Error;
  loading: boolean;
}

/** Ask again whenever `key` changes. The last value stays until the next, so nothing flickers. */
export function useAnswer<T>(key: unknown, ask: (signal: AbortSignal) => Promise<T>): Answer<T> {
  const asked = JSON.stringify(key);
  const [answer, setAnswer] = useState<{ to?: string; value?: T; error?: Error }>({});
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    ask(signal).then(
      (value) => signal.aborted || setAnswer({ to: asked, value }),
      (error) => signal.aborted || setAnswer({ to: asked, error }),
    );
    return () => controller.abort();
  }, [asked]);
  const loading = answer.to !== asked;
  return { value: answer.value, error: loading ? undefined : answer.error, loading };
}
