import { signal } from "@preact/signals";

/** What the area that the user is drawing on the map is for, while they draw it. */
export const drawing = signal<"selection" | "detection" | "outline" | null>(null);
