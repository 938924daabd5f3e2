import { signal } from "@preact/signals";

export type Purpose = "selection" | "detection" | "training" | "outline" | "patch";

/** What the area that the user is drawing on the map is for, while they draw it. */
export const drawing = signal<Purpose | null>(null);
