import { type Signal, useSignal } from "@preact/signals";

/** Where the camera is and what it looks at. A model fills the unit sphere. */
export interface Pose {
  eye: number[];
  target: number[];
}

/** Viewers that share an orbit turn, zoom and move together. */
export type Orbit = Signal<Pose>;

export const HOME: Pose = { eye: [2.1, 1.9, 2.9], target: [0, 0, 0] };

export const useOrbit = (): Orbit => useSignal(HOME);
