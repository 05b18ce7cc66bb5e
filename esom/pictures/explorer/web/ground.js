// One tile's terrain, in the look of pictures/terrain.py. A pixel is a number, red lowest.

import * as grid from "./grid.js";
import { LAST } from "./layers.js";
import { derived, state } from "./state.js";
import { facts, fromBase64 } from "./unpack.js";

export const TILE = 128;
export const RIM = 3; // pixels around a tile, for slopes and borders
export const SPAN = TILE + 2 * RIM;

export const rgb = (red, green, blue) => (255 << 24) | (blue << 16) | (green << 8) | red;
export const fromHex = (hex) => rgb(...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
export const lightness = (c) =>
  ((c & 255) * 77 + ((c >> 8) & 255) * 150 + ((c >> 16) & 255) * 29) >> 8;

/** `share` of the way from one colour to another. */
export function mix(from, to, share) {
  const on = (share * 256) | 0;
  const outer = Math.imul(from & 0xff00ff, 256 - on) + Math.imul(to & 0xff00ff, on);
  const green = (from & 0xff00) * (256 - on) + (to & 0xff00) * on;
  return (255 << 24) | ((outer >> 8) & 0xff00ff) | ((green >> 8) & 0xff00);
}

const [SUN, SHADE, CONTOUR] = [rgb(255, 255, 240), rgb(25, 25, 45), rgb(45, 32, 20)];

/** Regions are filled only on the finished map's terrain; elsewhere the colours are the message. */
export function isTinted() {
  const { scene, mask, hidden, fill } = state;
  const isShown = [...mask.styles.keys()].some((number) => number && !hidden.mask.has(number));
  return isShown && fill > 0 && scene.terrain && scene.epoch === LAST;
}

/** A tint keeps its hue only over grey. */
export const look = () => (isTinted() && !state.palette ? GREY : OWN)();
const KEYS = "scene palette smooth shading contours";
const GREY = derived(KEYS, () => lookIn("stone"));
const OWN = derived(KEYS, () => lookIn(state.palette || state.scene.palette));

function lookIn(palette) {
  const { levels, terrain, name } = state.scene;
  const bytes = fromBase64(facts.palettes[palette]);
  const colours = new Int32Array(bytes.length / 3).map((_, i) =>
    rgb(bytes[3 * i], bytes[3 * i + 1], bytes[3 * i + 2]),
  );
  const smooth = state.smooth && name !== "hits";
  const contours = smooth ? state.contours : 0;
  return { levels, colours, smooth, contours, shading: smooth && terrain && state.shading };
}

/** The place on the map of each pixel along one side of a tile and its rim. */
const axis = (start, scale) =>
  new Float64Array(SPAN).map((_, i) => (start - RIM + i + 0.5) / scale);

/** The neuron under each pixel: the nearer of the nearest cells in the rows above and below. */
export function neuronsOf({ left, top, scale }) {
  const xs = axis(left, scale);
  const [even, odd] = [0, 1].map((row) => {
    const at = xs.map((x) => x - grid.shift(row));
    return {
      columns: Int32Array.from(at, (x) => grid.place(Math.round(x), grid.columns)),
      aside: at.map((x) => (x - Math.round(x)) ** 2),
    };
  });
  const neurons = new Int32Array(SPAN * SPAN);
  axis(top, scale).forEach((y, j) => {
    const row = Math.floor(y / grid.rowHeight);
    const [upper, lower] = row & 1 ? [odd, even] : [even, odd];
    const [above, below] = [grid.place(row, grid.rows), grid.place(row + 1, grid.rows)];
    const lead = (1 - 2 * (y / grid.rowHeight - row)) * grid.rowHeight ** 2;
    for (let i = 0; i < SPAN; i++) {
      const isAbove = upper.aside[i] - lower.aside[i] < lead;
      const r = isAbove ? above : below;
      const c = isAbove ? upper.columns[i] : lower.columns[i];
      neurons[j * SPAN + i] = r < 0 || c < 0 ? grid.OUTSIDE : r * grid.columns + c;
    }
  });
  return neurons;
}

/** For each place, the first of the four cells of its cubic B-spline, and their shares. */
function taps(places) {
  const first = Int32Array.from(places, (at) => Math.floor(at) - 1);
  const shares = new Float32Array(4 * SPAN);
  places.forEach((at, i) => {
    const t = at - Math.floor(at);
    const u = 1 - t;
    shares[4 * i] = (u * u * u) / 6;
    shares[4 * i + 1] = 2 / 3 - t * t * (1 - t / 2);
    shares[4 * i + 2] = 2 / 3 - u * u * (1 - u / 2);
    shares[4 * i + 3] = (t * t * t) / 6;
  });
  return { first, shares };
}

const held = (at, count) =>
  grid.wraps ? grid.modulo(at, count) : Math.min(Math.max(at, 0), count - 1);
const surface = new Float32Array(SPAN * SPAN);

function smoothen(levels, { left, top, scale }) {
  const down = taps(axis(top, scale).map((y) => y / grid.rowHeight));
  const along = [0, 1].map((row) => {
    const { first, shares } = taps(axis(left, scale).map((x) => x - grid.shift(row)));
    const cells = new Int32Array(4 * SPAN).map((_, k) =>
      held(first[k >> 2] + (k & 3), grid.columns),
    );
    return { cells, shares };
  });
  const lines = new Float32Array((down.first.at(-1) - down.first[0] + 4) * SPAN);
  for (let row = down.first[0], to = 0; to < lines.length; row++) {
    const r = held(row, grid.rows);
    const { cells, shares } = along[r & 1];
    for (let k = 0; k < 4 * SPAN; k += 4, to++) {
      let sum = 0;
      for (let tap = k; tap < k + 4; tap++)
        sum += levels[r * grid.columns + cells[tap]] * shares[tap];
      lines[to] = sum;
    }
  }
  for (let j = 0; j < SPAN; j++) {
    const [a, b, c, d] = down.shares.subarray(4 * j, 4 * j + 4);
    for (let i = 0, at = (down.first[j] - down.first[0]) * SPAN; i < SPAN; i++, at++) {
      surface[j * SPAN + i] =
        a * lines[at] + b * lines[at + SPAN] + c * lines[at + 2 * SPAN] + d * lines[at + 3 * SPAN];
    }
  }
}

export function groundOf(tile) {
  const { levels, colours, smooth, shading, contours } = look();
  const { neurons, scale, ratio } = tile;
  const stroke = Math.max(ratio / 2, 1); // of a contour, in pixels
  if (smooth) smoothen(levels, tile);
  const flatness = 1 / (scale * Math.max(4, Math.sqrt(grid.size) / 50));
  const ink = Math.min(0.15 * scale, 0.5); // from afar, contours only blur the picture
  const ground = new Int32Array(TILE * TILE);
  for (let y = 0, to = 0; y < TILE; y++) {
    for (let x = 0, at = (y + RIM) * SPAN + RIM; x < TILE; x++, at++, to++) {
      if (neurons[at] < 0) continue;
      const level = smooth ? surface[at] : levels[neurons[at]];
      const height = Math.min(Math.max(level, 0), 0.9999);
      const east = (surface[at + 1] - surface[at - 1]) / 2;
      const south = (surface[at + SPAN] - surface[at - SPAN]) / 2;
      const slope = Math.sqrt(east * east + south * south);
      const light = shading ? (east + south) / (flatness + slope) : 0;
      const line = contours ? ink * cover(level, slope * stroke, contours) : 0;
      let colour = colours[(height * colours.length) | 0];
      colour = light > 0 ? mix(colour, SUN, 0.3 * light) : mix(colour, SHADE, -0.42 * light);
      ground[to] = line ? mix(colour, CONTOUR, line) : colour;
    }
  }
  return ground;
}

/** How much of a pixel the nearest contour covers. Lines that would merge into a smear fade. */
function cover(level, slope, count) {
  const spacing = 1 / (slope * (count + 1) + 1e-5);
  const place = level * (count + 1);
  const away = Math.abs(place - Math.min(Math.max((place + 0.5) | 0, 1), count)) * spacing;
  return away < 1 && spacing > 1.5 && spacing < 1e4
    ? (1 - away) * Math.min((spacing - 1.5) / 5, 1)
    : 0;
}
