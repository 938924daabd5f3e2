/** One model under soft light, drawn only when something changes. Loaded on demand. */

import { effect } from "@preact/signals";
import {
  BufferGeometry,
  DirectionalLight,
  DoubleSide,
  HemisphereLight,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshLambertMaterial,
  PerspectiveCamera,
  PlaneGeometry,
  Scene,
  ShadowMaterial,
  type Sphere,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { creases } from "./creases";
import { HOME, type Orbit } from "./orbit";
import { loadSurface } from "./surface";

const FIELD_OF_VIEW_DEGREES = 30;
const KEY_TURN_RADIANS = Math.PI / 18;
const KEY_ZOOM = 0.85;
const SHADOW_PIXELS = 1024;
const CLAY = "#fbf7ee";
const INK = "#1b2428";

export interface Stage {
  show(glb: string, signal: AbortSignal): Promise<void>;
  destroy(): void;
}

/** Throws where there is no WebGL. */
export function createStage(canvas: HTMLCanvasElement, orbit: Orbit): Stage {
  const renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
  renderer.shadowMap.enabled = true;
  renderer.shadowMap.autoUpdate = false; // The sun stays where it is as the camera goes round.
  const camera = new PerspectiveCamera(FIELD_OF_VIEW_DEGREES, 1, 0.05, 50);
  const { solid, edges, ground, sun } = props();
  const scene = new Scene().add(new HemisphereLight("#e4edff", "#6f87a8", 1.75), sun, camera);
  camera.add(new DirectionalLight("#ffffff", 0.25)); // Tells apart the walls that are in shade.

  let frame = 0;
  function redraw() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => renderer.render(scene, camera));
  }
  const release = steer(camera, canvas, orbit, redraw);
  canvas.addEventListener("webglcontextrestored", relight);
  function relight() {
    renderer.shadowMap.needsUpdate = true;
    redraw();
  }

  const resizing = new ResizeObserver(() => {
    const { clientWidth, clientHeight } = canvas;
    if (clientWidth * clientHeight === 0) return;
    renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
    camera.aspect = clientWidth / clientHeight;
    camera.zoom = Math.min(1, camera.aspect);
    camera.updateProjectionMatrix();
    renderer.render(scene, camera); // At once, since a new size empties the canvas.
  });
  resizing.observe(canvas);

  return {
    async show(glb, signal) {
      const { geometry, turn } = await loadSurface(glb, signal);
      const surface = inUnitSphere(geometry.rotateY(turn)); // Like buildings then face one way.
      for (const shown of [solid, edges]) shown.geometry.dispose();
      solid.geometry = surface;
      edges.geometry = creases(surface);
      ground.position.y = surface.boundingBox?.min.y ?? 0;
      scene.add(solid, edges, ground);
      relight();
    },
    destroy() {
      cancelAnimationFrame(frame);
      resizing.disconnect();
      release();
      renderer.dispose();
      renderer.forceContextLoss(); // Frees all its buffers. A page may hold only 16 contexts.
    },
  };
}

function props() {
  const solid = new Mesh(
    new BufferGeometry(),
    new MeshLambertMaterial({
      color: CLAY,
      flatShading: true,
      side: DoubleSide,
      polygonOffset: true, // Keeps the faces just behind their edges.
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 1,
    }),
  );
  solid.castShadow = solid.receiveShadow = true;
  const ink = new LineBasicMaterial({ color: INK, transparent: true, opacity: 0.45 });
  const shade = new ShadowMaterial({ color: INK, opacity: 0.16, depthWrite: false });
  const ground = new Mesh(new PlaneGeometry(8, 8).rotateX(-Math.PI / 2), shade);
  ground.receiveShadow = true;

  const sun = new DirectionalLight("#fff1d8", 1.9);
  sun.position.set(-1.2, 3, 2.3);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(SHADOW_PIXELS);
  Object.assign(sun.shadow, { radius: 4, bias: -0.004 });
  Object.assign(sun.shadow.camera, { left: -1.1, right: 1.1, top: 1.1, bottom: -1.1, far: 8 });
  return { solid, edges: new LineSegments(new BufferGeometry(), ink), ground, sun };
}

function inUnitSphere(geometry: BufferGeometry): BufferGeometry {
  geometry.center().computeBoundingSphere();
  const scale = 1 / (geometry.boundingSphere as Sphere).radius;
  return geometry.scale(scale, scale, scale);
}

/** Ties a camera to the pointer, the keyboard and an orbit. Returns a way to let it go. */
function steer(
  camera: PerspectiveCamera,
  canvas: HTMLCanvasElement,
  orbit: Orbit,
  redraw: () => void,
): () => void {
  const controls = new OrbitControls(camera, canvas);
  Object.assign(controls, { minDistance: 0.6, maxDistance: 12, maxTargetRadius: 1 });
  controls.addEventListener("change", () => {
    orbit.value = { eye: camera.position.toArray(), target: controls.target.toArray() };
  });
  const unfollow = effect(() => {
    camera.position.fromArray(orbit.value.eye);
    camera.lookAt(controls.target.fromArray(orbit.value.target));
    redraw();
  });

  const keys: Record<string, () => unknown> = {
    ArrowLeft: () => controls.rotateLeft(-KEY_TURN_RADIANS),
    ArrowRight: () => controls.rotateLeft(KEY_TURN_RADIANS),
    ArrowUp: () => controls.rotateUp(KEY_TURN_RADIANS),
    ArrowDown: () => controls.rotateUp(-KEY_TURN_RADIANS),
    "+": () => controls.dollyIn(KEY_ZOOM),
    "=": () => controls.dollyIn(KEY_ZOOM),
    "-": () => controls.dollyOut(KEY_ZOOM),
    Home: () => Object.assign(orbit, { value: HOME }),
  };
  canvas.addEventListener("keydown", (event) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  return () => {
    unfollow();
    controls.dispose();
  };
}
