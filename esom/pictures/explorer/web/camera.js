// Which part of the endless plane is in view.

import { $ } from "./dom.js";
import * as grid from "./grid.js";
import { set, state } from "./state.js";

const MARGIN = 0.97;
const CLOSEST = 200;

const fitting = ({ width, height }) =>
  Math.max(MARGIN * Math.min(width / (grid.width + 1), height / (grid.height + 1)), 0.01);
const move = (changes) => set({ camera: { ...state.camera, fitted: false, ...changes } });

/** The middle of the map. */
export const CENTRE = {
  x: (grid.width - 1 + grid.shift(1)) / 2,
  y: (grid.height - grid.rowHeight) / 2,
};

export function fit() {
  const { width, height } = $("stage").getBoundingClientRect();
  move({ ...CENTRE, width, height, zoom: fitting({ width, height }), fitted: true });
}

export function panBy(dx, dy) {
  const { x, y, zoom } = state.camera;
  const held = (at, end) => (grid.wraps ? at : Math.min(Math.max(at, -1), end));
  move({ x: held(x - dx / zoom, grid.width), y: held(y - dy / zoom, grid.height) });
}

/** The point under `fixed` stays where it is. */
export function zoomBy(factor, fixed = [state.camera.width / 2, state.camera.height / 2]) {
  const [at, whole] = [toMap(fixed), fitting(state.camera)];
  const zoom = Math.max(state.camera.zoom * factor, whole / 3);
  move({ zoom: Math.min(zoom, Math.max(CLOSEST, whole)) });
  const [left, top] = toScreen(at);
  panBy(fixed[0] - left, fixed[1] - top);
}

export function toMap([left, top]) {
  const { x, y, zoom, width, height } = state.camera;
  return [x + (left - width / 2) / zoom, y + (top - height / 2) / zoom];
}

export function toScreen(at) {
  const { x, y, zoom, width, height } = state.camera;
  return [(at[0] - x) * zoom + width / 2, (at[1] - y) * zoom + height / 2];
}

/** Where a point shows on one axis: a toroid has a copy of it in every period. */
export function repeats(at, axis, margin = 0) {
  const { zoom, width, height } = state.camera;
  const end = [width, height][axis] + margin;
  if (!grid.wraps) return at >= -margin && at <= end ? [at] : [];
  const period = [grid.width, grid.height][axis] * zoom;
  const found = [];
  for (let on = grid.modulo(at + margin, period) - margin; on <= end; on += period) found.push(on);
  return found;
}

export function copies(neuron, margin = 0) {
  const [left, top] = toScreen(grid.point(neuron));
  return repeats(left, 0, margin).flatMap((x) => repeats(top, 1, margin).map((y) => [x, y]));
}

/** Bring a neuron to the middle, unless it is well in view. */
export function reveal(neuron) {
  if (!(neuron >= 0) || copies(neuron, state.camera.fitted ? 0 : -40).length) return;
  const [x, y] = grid.point(neuron);
  move({ x, y });
}

fit();
new ResizeObserver(([{ contentRect }]) =>
  state.camera.fitted ? fit() : move({ width: contentRect.width, height: contentRect.height }),
).observe($("stage"));
