import { X } from "lucide-preact";
import { t } from "../i18n";
import { notice } from "../state/notices";
import { IconButton, Problem } from "./controls";

export function Notice() {
  const dismiss = () => {
    notice.value = "";
  };
  return notice.value ? (
    <div class="notice card">
      <Problem>{notice.value}</Problem>
      <IconButton label={t("Dismiss")} icon={X} onClick={dismiss} />
    </div>
  ) : null;
}
