// Bestmatches, stamped into a tile. Rows of several classes on one neuron make a pie.

import { classifier, styleOf } from "./classes.js";
import * as grid from "./grid.js";
import { fromHex, lightness, mix, rgb, TILE } from "./ground.js";
import * as rows from "./rows.js";
import { selected, visible } from "./selection.js";
import { derived, state } from "./state.js";

const [WHITE, INK] = [rgb(255, 255, 255), rgb(20, 22, 28)];
const LARGEST = 1.5; // of a crowded neuron's dot, against a lone row's

/** The visible rows of neuron n are `order` from starts[n] to starts[n + 1]. */
export const residents = derived("scene hidden mask labels showNew", () => {
  const [{ neurons }, shown] = [state.scene, visible()];
  const placed = rows.all.filter((row) => shown[row] && neurons[row] >= 0);
  const starts = new Int32Array(grid.size + 2);
  for (const row of placed) starts[neurons[row] + 2]++;
  for (let n = 1; n < starts.length; n++) starts[n] += starts[n - 1];
  const order = new Int32Array(placed.length);
  for (const row of placed) order[starts[neurons[row] + 1]++] = row;
  const on = (neuron) => order.subarray(starts[neuron], starts[neuron + 1]);
  return { starts, order, on };
});

const pies = derived("scene hidden mask labels colourBy showNew", () => {
  const { starts, order } = residents();
  const [classOf, known] = [classifier(state.colourBy), new Map()];
  const colours = order.map((row) => {
    const number = classOf(row);
    if (!known.has(number)) known.set(number, fromHex(styleOf(state.colourBy, number).colour));
    return rows.isNew(row) ? 0 : known.get(number);
  });
  // Colours are negative, so the zeros of new rows come last.
  const ends = starts.slice(1);
  for (let n = 0; n < grid.size; n++) {
    if (ends[n] - starts[n] > 1) colours.subarray(starts[n], ends[n]).sort();
    while (ends[n] > starts[n] && !colours[ends[n] - 1]) ends[n]--;
  }
  return { colours, starts, ends };
});

/** 1 for each neuron whose dot stands out; null if all do. */
const lit = derived("scene selection matches", () => {
  const chosen = state.matches ?? selected().rows;
  if (!chosen.length) return null;
  const marks = new Uint8Array(grid.size);
  for (const row of chosen) marks[state.scene.neurons[row]] = 1;
  return marks;
});

/** In CSS pixels. */
export const dotRadius = () => {
  const { zoom } = state.camera;
  return state.dots * Math.min(Math.sqrt(zoom), 0.1 + 0.42 * zoom);
};

export function stampDots(pixels, { left, top, scale, ratio }) {
  if (!state.dots) return;
  const [{ colours, starts, ends }, marks] = [pies(), lit()];
  const radius = dotRadius() * ratio;
  const diamond = 1.25 * radius + 2 * ratio;
  const reach = Math.max(LARGEST * radius, diamond) + 1;
  const cells = (start, step) => [
    Math.floor((start - reach) / step) - 1,
    Math.ceil((start + TILE + reach) / step),
  ];
  const [firstRow, lastRow] = cells(top, scale * grid.rowHeight);
  const [firstColumn, lastColumn] = cells(left, scale);
  const later = [];
  for (let row = firstRow; row <= lastRow; row++) {
    for (let column = firstColumn; column <= lastColumn; column++) {
      const n = grid.index(row, column);
      if (n < 0 || starts[n] === starts[n + 1]) continue;
      const x = (column + grid.shift(row)) * scale - left;
      const y = row * grid.rowHeight * scale - top;
      const opacity = !marks || marks[n] ? 1 : 0.45;
      const count = ends[n] - starts[n];
      const size = radius * Math.min(count ** 0.12, LARGEST);
      if (count) stamp(pixels, x, y, size, ratio, opacity, colours, starts[n], count);
      if (ends[n] < starts[n + 1]) later.push([x, y, diamond, ratio, opacity]);
    }
  }
  for (const each of later) stamp(pixels, ...each, [WHITE], 0, 1, true);
}

function stamp(pixels, x, y, radius, ratio, opacity, colours, first, count, pointed = false) {
  const rim = pointed ? 1.4 * ratio : Math.min(Math.max(radius - 1.6 * ratio, 0), 0.9 * ratio);
  const isPie = colours[first] !== colours[first + count - 1];
  for (let j = Math.max(Math.floor(y - radius), 0); j < Math.min(y + radius, TILE); j++) {
    for (let i = Math.max(Math.floor(x - radius), 0); i < Math.min(x + radius, TILE); i++) {
      const dx = i + 0.5 - x;
      const dy = j + 0.5 - y;
      const depth =
        radius + 0.5 - (pointed ? Math.abs(dx) + Math.abs(dy) : Math.sqrt(dx * dx + dy * dy));
      if (depth <= 0) continue;
      const turn = isPie ? 0.5 - Math.atan2(dx, dy) / (2 * Math.PI) : 0;
      let colour = colours[first + Math.min(Math.floor(turn * count), count - 1)];
      const edge = Math.min(rim + 1 - depth, rim, 1);
      if (edge > 0) colour = mix(colour, lightness(colour) < 70 ? WHITE : INK, 0.85 * edge);
      const under = pixels[j * TILE + i];
      const share = Math.min(depth, 1) * opacity;
      pixels[j * TILE + i] = under
        ? mix(under, colour, share)
        : (colour & 0xffffff) | ((255 * share) << 24);
    }
  }
}
