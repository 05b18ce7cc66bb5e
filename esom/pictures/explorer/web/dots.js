// Bestmatches, stamped into a tile. Rows of several classes on one neuron make a pie.

import { classifier, styleOf } from "./classes.js";
import * as grid from "./grid.js";
import { fromHex, lightness, mix, rgb, TILE } from "./ground.js";
import * as rows from "./rows.js";
import { ofRows, selected, visible } from "./selection.js";
import { derived, state } from "./state.js";

const [WHITE, INK] = [rgb(255, 255, 255), rgb(20, 22, 28)];
const LARGEST = 1.5; // of a crowded neuron's dot, against a lone row's

const FADED = 0.3; // the opacity of the other dots, while some stand out
const KEYS = "scene hidden mask labels bins showNew";

/** The visible rows of neuron n are `order` from starts[n] to starts[n + 1]. */
export const residents = derived(KEYS, () => {
  const [{ neurons }, shown] = [state.scene, visible()];
  const dots = Int32Array.from(neurons.keys());
  const placed = dots.filter((dot) => shown[rows.owners[dot]] && neurons[dot] >= 0);
  const starts = new Int32Array(grid.size + 2);
  for (const dot of placed) starts[neurons[dot] + 2]++;
  for (let n = 1; n < starts.length; n++) starts[n] += starts[n - 1];
  const order = new Int32Array(placed.length);
  for (const dot of placed) order[starts[neurons[dot] + 1]++] = rows.owners[dot];
  const on = (neuron) => order.subarray(starts[neuron], starts[neuron + 1]);
  return { starts, order, on };
});

/** 1 for each row that stands out; null if none does. */
export const lit = derived("selection matches", () => {
  const chosen = state.matches ?? selected().rows;
  return chosen.length ? ofRows(chosen).rows : null;
});

/** A dot with a row that stands out shows only such rows. */
const pies = derived(`${KEYS} colourBy selection matches`, () => {
  const [{ starts, order }, marks] = [residents(), lit()];
  const [classOf, known] = [classifier(state.colourBy), new Map()];
  const colours = new Int32Array(order.length);
  const ends = starts.slice();
  const [bright, diamonds] = [new Uint8Array(grid.size), new Uint8Array(grid.size)];
  for (let n = 0; n < grid.size; n++) {
    for (let at = starts[n]; marks && at < starts[n + 1]; at++) bright[n] |= marks[order[at]];
    for (let at = starts[n]; at < starts[n + 1]; at++) {
      const [row, number] = [order[at], classOf(order[at])];
      if (bright[n] && !marks[row]) continue;
      if (!known.has(number)) known.set(number, fromHex(styleOf(state.colourBy, number).colour));
      if (rows.isNew(row)) diamonds[n] = 1;
      else colours[ends[n]++] = known.get(number);
    }
    if (ends[n] - starts[n] > 1) colours.subarray(starts[n], ends[n]).sort();
  }
  return { colours, starts, ends, bright, diamonds };
});

/** In CSS pixels. */
export const dotRadius = () => {
  const { zoom } = state.camera;
  return state.dots * Math.min(Math.sqrt(zoom), 0.1 + 0.42 * zoom);
};

export function stampDots(pixels, { left, top, scale, ratio }) {
  if (!state.dots) return;
  const [{ colours, starts, ends, bright, diamonds }, marks] = [pies(), lit()];
  const radius = dotRadius() * ratio;
  const diamond = 1.25 * radius + 2 * ratio;
  const halo = Math.min(0.6 * radius + 0.6 * ratio, 2.4 * ratio);
  const reach = Math.max(LARGEST * radius, diamond) + 2 * halo + 1;
  const cells = (start, step) => [
    Math.floor((start - reach) / step) - 1,
    Math.ceil((start + TILE + reach) / step),
  ];
  const [firstRow, lastRow] = cells(top, scale * grid.rowHeight);
  const [firstColumn, lastColumn] = cells(left, scale);
  // Faded dots, halos, the dots in them, and diamonds.
  const layers = [[], [], [], []];
  for (let row = firstRow; row <= lastRow; row++) {
    for (let column = firstColumn; column <= lastColumn; column++) {
      const n = grid.index(row, column);
      if (n < 0 || starts[n] === starts[n + 1]) continue;
      const x = (column + grid.shift(row)) * scale - left;
      const y = row * grid.rowHeight * scale - top;
      const opacity = !marks || bright[n] ? 1 : FADED;
      const count = ends[n] - starts[n];
      const size = radius * Math.min(count ** 0.12, LARGEST) + (bright[n] * halo) / 4;
      if (bright[n])
        layers[1].push([x, y, (count ? size : diamond) + halo, ratio, 1, [WHITE], 0, 1]);
      if (count)
        layers[2 * bright[n]].push([x, y, size, ratio, opacity, colours, starts[n], count]);
      if (diamonds[n]) layers[3].push([x, y, diamond, ratio, opacity, [WHITE], 0, 1, true]);
    }
  }
  for (const each of layers.flat()) stamp(pixels, ...each);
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
