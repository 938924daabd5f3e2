import { CopyField } from "../shell/CopyField";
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
  return (
    <Dialog title={title} onClose={onClose}>
      <CopyField label={label} value={value} />
      <p class="muted">{hint}</p>
    </Dialog>
  );
}
