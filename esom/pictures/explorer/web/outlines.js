// From polygons to neurons, and from a mask back to polygons.

import * as grid from "./grid.js";

const MOST_CELLS = 1e8; // in the box around one polygon

/** Visit each neuron inside. The arithmetic is that of `enclosed` in core/regions.py. */
export function enclose(polygon, visit) {
  const [top, bottom] = span(polygon, 1, grid.rowHeight, grid.rows);
  const [left, right] = span(polygon, 0, 1, grid.columns);
  if ((bottom - top) * (right - left) > MOST_CELLS) throw new Error("a polygon is far too large");
  for (let row = top; row < bottom; row++) {
    const y = row * grid.rowHeight;
    const crossings = [];
    polygon.forEach(([x1, y1], corner) => {
      const [x2, y2] = polygon[(corner + 1) % polygon.length];
      if (y1 <= y !== y2 <= y) crossings.push(x1 + ((y - y1) * (x2 - x1)) / (y2 - y1));
    });
    crossings.sort((a, b) => a - b);
    for (let column = left, passed = 0; column < right; column++) {
      while (crossings[passed] <= column + grid.shift(row)) passed++;
      if (passed % 2) visit(grid.index(row, column));
    }
  }
}

function span(polygon, axis, step, count) {
  const end = (pick) => polygon.reduce((at, corner) => pick(at, corner[axis]), polygon[0][axis]);
  const [first, last] = [Math.floor(end(Math.min) / step) - 1, Math.ceil(end(Math.max) / step) + 1];
  return grid.wraps ? [first, last] : [Math.max(first, 0), Math.min(last, count)];
}

/** Apply one entry of a regions file. */
export function stroke(mask, { class: number, mode, polygon }) {
  enclose(polygon, (neuron) => {
    if (mode !== "subtract") mask[neuron] = number;
    else if (mask[neuron] === number) mask[neuron] = 0;
  });
}

/**
 * Strokes that replay to exactly this mask.
 *
 * Wherever the replay so far is wrong, the patch that starts there is painted whole. What it
 * encloses starts later in reading order, and is painted over it in turn.
 */
export function strokesOf(mask) {
  const replayed = new Float64Array(grid.size);
  const strokes = [];
  for (let neuron = 0; neuron < grid.size; neuron++) {
    if (replayed[neuron] === mask[neuron]) continue;
    const mode = mask[neuron] ? "add" : "subtract";
    strokes.push({ class: mask[neuron] || replayed[neuron], mode, polygon: border(mask, neuron) });
    stroke(replayed, strokes.at(-1));
  }
  return strokes;
}

/** The corners around the patch whose first neuron this is, cut at the seam. */
function border(mask, first) {
  const top = grid.sides - 1;
  const polygon = [];
  let [neuron, side] = [first, top];
  do {
    const before = side;
    const corner = grid.corners[(side + 1) % grid.sides];
    const at = grid.point(neuron).map((centre, axis) => +(centre + corner[axis]).toFixed(2));
    side = (side + 1) % grid.sides;
    while (mask[grid.across(neuron, side, false)] === mask[first]) {
      neuron = grid.across(neuron, side, false);
      side = (side + grid.sides / 2 + 1) % grid.sides;
    }
    if (side !== before) polygon.push(at);
  } while (neuron !== first || side !== top);
  return polygon;
}

/** For each class of a mask, the neuron farthest from its border. */
export function hearts(mask) {
  const queue = [];
  const seen = new Uint8Array(grid.size);
  const reach = (neuron) => {
    if (neuron < 0 || seen[neuron]) return;
    seen[neuron] = 1;
    queue.push(neuron);
  };
  for (let neuron = 0; neuron < grid.size; neuron++) {
    if (!mask[neuron]) seen[neuron] = 1;
    for (let side = 0; side < grid.sides && !seen[neuron]; side++) {
      if (mask[grid.across(neuron, side)] !== mask[neuron]) reach(neuron);
    }
  }
  const found = new Map();
  for (const neuron of queue) {
    found.set(mask[neuron], neuron);
    for (let side = 0; side < grid.sides; side++) reach(grid.across(neuron, side));
  }
  return found;
}
