import { signal } from "@preact/signals";

export const notice = signal("");

/** Run something that the user asked for, and tell them if it fails. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  notice.value = "";
  await action().catch((error: Error) => {
    notice.value = error.message;
  });
}
