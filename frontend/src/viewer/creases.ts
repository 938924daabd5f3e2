import { BufferGeometry, Vector3 } from "three";

const CREASE_DEGREES = 24;
const FLAT = Math.cos((CREASE_DEGREES * Math.PI) / 180);

/**
 * The edges where a welded surface bends or ends, as line segments. three.js's EdgesGeometry would
 * also draw the diagonals of a wall whose triangles wind both ways, as those of real models do.
 */
export function creases(surface: BufferGeometry): BufferGeometry {
  const position = surface.getAttribute("position");
  const corners = surface.getIndex()?.array ?? [];
  const [start, along, wing] = [new Vector3(), new Vector3(), new Vector3()];

  // A wing points from an edge straight into one of its triangles, however that is wound.
  const edges = new Map<number, { wing: Vector3; goesOn: boolean; bends: boolean }>();
  for (let corner = 0; corner < corners.length; corner++) {
    const at = (step: number) => corners[corner - (corner % 3) + ((corner + step) % 3)] ?? 0;
    start.fromBufferAttribute(position, at(0));
    along.fromBufferAttribute(position, at(1)).sub(start);
    wing.fromBufferAttribute(position, at(2)).sub(start).projectOnPlane(along).normalize();
    if (wing.lengthSq() === 0) continue;

    const key = Math.min(at(0), at(1)) * position.count + Math.max(at(0), at(1));
    const edge = edges.get(key);
    if (edge) {
      const cosine = wing.dot(edge.wing);
      edge.goesOn ||= cosine < 0;
      edge.bends ||= Math.abs(cosine) < FLAT;
    } else edges.set(key, { wing: wing.clone(), goesOn: false, bends: false });
  }

  const ends: number[] = [];
  for (const [key, { goesOn, bends }] of edges)
    if (bends || !goesOn) ends.push(Math.floor(key / position.count), key % position.count);
  return new BufferGeometry().setAttribute("position", position).setIndex(ends);
}
