import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { Button, IconButton, Problem } from "./controls";

interface Props {
  title: string;
  wide?: boolean;
  onClose(): void;
  /** The main button. The dialog closes once `run` succeeds, and shows its error otherwise. */
  action?: { label: string; run(): Promise<unknown>; disabled?: boolean };
  children: ComponentChildren;
}

export function Dialog({ title, wide, onClose, action, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // In a field, Enter accepts what is suggested. On the first button, it would close the dialog.
    dialog.current?.querySelector<HTMLElement>("input[type=text], input:checked")?.focus();
  }, []);

  const close = () => dialog.current?.close();
  async function submit(event: Event) {
    event.preventDefault();
    setBusy(true);
    setError("");
    await action?.run().then(close, (failure: Error) => setError(failure.message));
    setBusy(false);
  }

  return (
    <dialog ref={dialog} class={wide ? "wide" : ""} aria-label={title} onClose={onClose}>
      <form onSubmit={submit}>
        <header>
          <h2>{title}</h2>
          <IconButton label={t("Close")} icon={X} onClick={close} />
        </header>
        <div class="dialog-body">{children}</div>
        {action && (
          <footer>
            <Problem>{error}</Problem>
            <Button onClick={close}>{t("Cancel")}</Button>
            <Button type="submit" class="primary" disabled={busy || action.disabled}>
              {action.label}
            </Button>
          </footer>
        )}
      </form>
    </dialog>
  );
}
