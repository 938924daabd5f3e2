/** A sketch is a list of outlines. One that lies wholly on the building cuts an opening in it. */

export const [WIDTH, HEIGHT] = [640, 400];
const MARGIN_PIXELS = 16;

export type Point = [x: number, y: number];

export interface Shape {
  path: string;
  isOpening: boolean;
}

const blank = (width: number, height: number) =>
  new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;

export function withOutline(shapes: Shape[], corners: Point[]): Shape[] {
  if (corners.length < 3) return shapes;
  const context = blank(1, 1);
  const isOnBuilding = (point: Point) =>
    shapes.findLast(({ path }) => context.isPointInPath(new Path2D(path), ...point))?.isOpening ===
    false;
  return [...shapes, { path: `M${corners.join("L")}Z`, isOpening: corners.every(isOnBuilding) }];
}

/** The silhouette as a PNG, black on white. */
export async function pictureOf(shapes: Shape[]): Promise<File> {
  const context = blank(WIDTH + 2 * MARGIN_PIXELS, HEIGHT + 2 * MARGIN_PIXELS);
  context.fillStyle = "white";
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  context.translate(MARGIN_PIXELS, MARGIN_PIXELS);
  for (const { path, isOpening } of shapes) {
    context.fillStyle = isOpening ? "white" : "black";
    context.fill(new Path2D(path));
  }
  return new File([await context.canvas.convertToBlob()], "Sketch.png");
}
