import type { Mesh } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { call } from "../api/client";

/** The one mesh of a display GLB, and the turn in radians that squares its walls with the axes. */
export async function loadSurface(glb: string, signal: AbortSignal) {
  const content = await call(
    fetch(glb, { signal }).then(async (response) => ({
      response,
      data: await response.arrayBuffer(),
    })),
  );
  const { scene } = await new GLTFLoader().parseAsync(content, "");
  signal.throwIfAborted();
  const { geometry } = scene.getObjectByProperty("isMesh", true) as Mesh;
  return { geometry, turn: Number(scene.userData.turn ?? 0) };
}
