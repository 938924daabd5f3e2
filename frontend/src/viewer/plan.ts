import { loadSurface } from "./surface";

const PLAN_PIXELS = 512;

/** A model from above, with its origin in the middle of a square picture and its y axis up. */
export interface Plan {
  picture: OffscreenCanvas;
  /** Half the picture's side, in the model's unit. It leaves room to turn. */
  radius: number;
}

export async function planOf(glb: string, signal: AbortSignal): Promise<Plan> {
  const position = (await loadSurface(glb, signal)).geometry
    .toNonIndexed()
    .getAttribute("position");
  const corners = Array.from({ length: position.count }, (_, index): [number, number] => [
    position.getX(index),
    position.getZ(index),
  ]);
  const radius = corners.reduce((most, corner) => Math.max(most, Math.hypot(...corner)), 0);

  const picture = new OffscreenCanvas(PLAN_PIXELS, PLAN_PIXELS);
  const context = picture.getContext("2d") as OffscreenCanvasRenderingContext2D;
  const scale = PLAN_PIXELS / 2 / radius;
  context.setTransform(scale, 0, 0, scale, PLAN_PIXELS / 2, PLAN_PIXELS / 2);
  Object.assign(context, { lineWidth: 1 / scale, lineJoin: "round" });
  for (let first = 0; first < corners.length; first += 3) {
    context.beginPath();
    for (const corner of corners.slice(first, first + 3)) context.lineTo(...corner);
    context.closePath();
    context.fill();
    context.stroke(); // Closes the seams, and shows a wall that has no roof.
  }
  return { picture, radius };
}
