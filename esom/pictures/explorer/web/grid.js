// The map's geometry, in the coordinates of core/grid.py.

import { facts } from "./unpack.js";

export const { rows, columns, wraps, hexagonal, rowHeight, corners } = facts.grid;
export const size = rows * columns;
export const [width, height] = [columns, rows * rowHeight];
export const sides = corners.length;
export const OUTSIDE = -1;

// Across the side from each corner to the next: rows down, and columns on from an even row.
const DOWN = hexagonal ? [-1, 0, 1, 1, 0, -1] : [0, 1, 0, -1];
const ON = hexagonal ? [0, 1, 0, -1, -1, -1] : [1, 0, -1, 0];

export const modulo = (number, period) => ((number % period) + period) % period;

/** How far a row lies to the right. */
export const shift = (row) => (hexagonal && row & 1 ? 0.5 : 0);

/** The place on an axis of `count` cells: wrapped on a toroid, else perhaps OUTSIDE. */
export function place(at, count, wrapping = wraps) {
  if (at >= 0 && at < count) return at;
  return wrapping ? modulo(at, count) : OUTSIDE;
}

export function index(row, column, wrapping = wraps) {
  const r = place(row, rows, wrapping);
  const c = place(column, columns, wrapping);
  return r < 0 || c < 0 ? OUTSIDE : r * columns + c;
}

export function point(neuron) {
  const row = Math.floor(neuron / columns);
  return [(neuron % columns) + shift(row), row * rowHeight];
}

export function across(neuron, side, wrapping = wraps) {
  const row = Math.floor(neuron / columns);
  const skew = hexagonal ? row & DOWN[side] & 1 : 0;
  return index(row + DOWN[side], neuron - row * columns + ON[side] + skew, wrapping);
}

/** The cells within `reach` of a point, nearest first, as [neuron, distance]. */
export function around([x, y], reach) {
  const found = [];
  for (let row = Math.ceil((y - reach) / rowHeight); row * rowHeight <= y + reach; row++) {
    for (let column = Math.floor(x - reach); column <= x + reach; column++) {
      const distance = Math.hypot(column + shift(row) - x, row * rowHeight - y);
      if (distance <= reach) found.push([index(row, column), distance]);
    }
  }
  return found.sort((a, b) => a[1] - b[1]);
}

export const neuronAt = (at) => around(at, 1)[0][0];
