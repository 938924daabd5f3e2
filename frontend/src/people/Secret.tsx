import { Check, Copy } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { Button, Field } from "../shell/controls";
import { Dialog } from "../shell/Dialog";

interface Props {
  title: string;
  label: string;
  value: string;
  hint: string;
  onClose(): void;
}

/** Shows a link or a key that cannot be looked up later. */
export function Secret({ title, label, value, hint, onClose }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  function copy() {
    field.current?.select();
    setCopied(document.execCommand("copy")); // Over plain http, `navigator.clipboard` is missing.
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Field label={label} hint={hint}>
        <input
          ref={field}
          type="text"
          readOnly
          value={value}
          onFocus={(event) => event.currentTarget.select()}
        />
      </Field>
      <Button class="primary" icon={isCopied ? Check : Copy} onClick={copy}>
        {isCopied ? t("Copied") : t("Copy")}
      </Button>
    </Dialog>
  );
}
