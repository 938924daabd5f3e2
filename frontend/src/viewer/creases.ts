import { BufferGeometry, Vector3 } from "three";
import { mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";

const CREASE_DEGREES = 28;
const FLAT = Math.cos((CREASE_DEGREES * Math.PI) / 180);

/**
 * The edges where a surface bends or ends, as line segments. three.js's EdgesGeometry would also
 * draw the diagonals of a wall whose triangles wind both ways, as those of real models do.
 */
export function creases(surface: BufferGeometry): BufferGeometry {
  const welded = mergeVertices(surface);
  const position = welded.getAttribute("position");
  const corners = welded.getIndex()?.array ?? [];
  const point = (index: number) => new Vector3().fromBufferAttribute(position, index);

  // A wing points from an edge straight into one of its triangles, however that is wound.
  const wingsOf = new Map<number, Vector3[]>();
  for (let corner = 0; corner < corners.length; corner++) {
    const first = corner - (corner % 3);
    const [a = 0, b = 0, tip = 0] = [0, 1, 2].map((step) => corners[first + ((corner + step) % 3)]);
    const start = point(a);
    const wing = point(tip).sub(start).projectOnPlane(point(b).sub(start)).normalize();
    const edge = Math.min(a, b) * position.count + Math.max(a, b);
    if (wing.lengthSq() > 0) wingsOf.set(edge, [...(wingsOf.get(edge) ?? []), wing]);
  }

  const ends = [...wingsOf]
    .filter(([, wings]) => !isFlat(wings))
    .flatMap(([edge]) => [Math.floor(edge / position.count), edge % position.count]);
  return new BufferGeometry().setAttribute("position", position).setIndex(ends);
}

function isFlat(wings: Vector3[]): boolean {
  const cosines = wings.map((wing) => wing.dot(wings[0] as Vector3));
  return cosines.some((each) => each < 0) && cosines.every((each) => Math.abs(each) > FLAT);
}
