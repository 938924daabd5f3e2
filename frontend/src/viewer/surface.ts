import type { BufferGeometry, Mesh } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { call } from "../api/client";

/** The one mesh of a display GLB. */
export async function loadSurface(glb: string, signal: AbortSignal): Promise<BufferGeometry> {
  const content = await call(
    fetch(glb, { signal }).then(async (response) => ({
      response,
      data: await response.arrayBuffer(),
    })),
  );
  const { scene } = await new GLTFLoader().parseAsync(content, "");
  signal.throwIfAborted();
  return (scene.getObjectByProperty("isMesh", true) as Mesh).geometry;
}
