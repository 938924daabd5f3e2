import { Check, Copy } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { Button, Field } from "./controls";

export function CopyField({ label, value }: { label: string; value: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState("");
  function copy() {
    input.current?.select();
    // Over plain http, `navigator.clipboard` is missing.
    if (document.execCommand("copy")) setCopied(value);
  }
  return (
    <div class="copy-field">
      <Field label={label}>
        <input
          ref={input}
          type="text"
          readOnly
          value={value}
          onFocus={(event) => event.currentTarget.select()}
        />
      </Field>
      <Button icon={copied === value ? Check : Copy} onClick={copy}>
        {copied === value ? t("Copied") : t("Copy")}
        <span class="unseen">: {label}</span>
      </Button>
    </div>
  );
}
