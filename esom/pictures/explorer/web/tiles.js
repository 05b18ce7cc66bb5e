// The map as tiles of pixels. Panning moves them, and each frame paints what it has time for.

import { $ } from "./dom.js";
import { stampDots } from "./dots.js";
import {
  fromHex,
  groundOf,
  isTinted,
  look,
  mix,
  neuronsOf,
  RIM,
  rgb,
  SPAN,
  TILE,
} from "./ground.js";
import { LAST } from "./layers.js";
import { selected } from "./selection.js";
import { NOTHING, on, state } from "./state.js";

const [WHITE, BLACK, WATER] = [rgb(255, 255, 255), rgb(15, 20, 35), rgb(60, 140, 255)];
const [MOVING, RESTING] = [10, 60]; // milliseconds of painting in a frame
const AHEAD = 96; // pixels beyond the view that are painted before a pan gets there

const canvas = $("map");
const pen = canvas.getContext("2d");
let tiles = new Map();
let edition = 0;
let last = null;
let pending = false;

export const pixelRatio = () => Math.min(devicePixelRatio, 2);

/** The regions' tints and borders, and the selected area. */
function overlay(pixels, { neurons, ratio }) {
  const { mask, selection, hidden, scene } = state;
  if (scene.epoch !== LAST || (!mask.styles.size && selection === NOTHING)) return;
  const [{ values }, { area }] = [mask, selected()];
  // A palette that was asked for must show through.
  const fill = isTinted() ? state.fill * (state.palette ? 0.4 : 1) : 0;
  const water = scene.terrain ? 0.4 : 0;
  const [line, band] = [1, 1.6].map((width) => Math.min(Math.round(width * ratio) || 1, RIM));
  const differs = (each, at, step) => {
    const own = each[neurons[at]];
    return (
      each[neurons[at - step]] !== own ||
      each[neurons[at + step]] !== own ||
      each[neurons[at - step * SPAN]] !== own ||
      each[neurons[at + step * SPAN]] !== own
    );
  };
  let [number, tint] = [0, 0];
  for (let y = 0, to = 0; y < TILE; y++) {
    for (let x = 0, at = (y + RIM) * SPAN + RIM; x < TILE; x++, at++, to++) {
      const neuron = neurons[at];
      if (neuron < 0) continue;
      if (values[neuron] !== number) {
        number = values[neuron];
        tint = number && !hidden.mask.has(number) ? fromHex(mask.styles.get(number).colour) : 0;
      }
      let colour = pixels[to];
      if (tint && differs(values, at, band)) colour = tint;
      else if (tint && fill && !area[neuron]) colour = mix(colour, tint, fill);
      if (area[neuron]) colour = differs(area, at, band) ? WHITE : mix(colour, WATER, water);
      else if (selection !== NOTHING && touches(area, neurons, at, line)) colour = BLACK;
      pixels[to] = colour;
    }
  }
}

const touches = (area, neurons, at, step) =>
  area[neurons[at - step]] ||
  area[neurons[at + step]] ||
  area[neurons[at - step * SPAN]] ||
  area[neurons[at + step * SPAN]];

function paint(tile) {
  tile.neurons ??= neuronsOf(tile);
  if (tile.look !== look()) Object.assign(tile, { ground: groundOf(tile), look: look() });
  const pixels = tile.ground.slice();
  overlay(pixels, tile);
  stampDots(pixels, tile);
  tile.image ??= new OffscreenCanvas(TILE, TILE);
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), TILE);
  tile.image.getContext("2d").putImageData(image, 0, 0);
  tile.edition = edition;
}

/** All that the camera sees, at once, for a picture. */
export function drawMap(target, ratio) {
  const { x, y, zoom, width, height } = state.camera;
  const scale = zoom * ratio;
  const [left, top] = [x * zoom - width / 2, y * zoom - height / 2].map((at) => at * ratio);
  for (let down = 0; down < height * ratio; down += TILE) {
    for (let on = 0; on < width * ratio; on += TILE) {
      const tile = { left: left + on, top: top + down, scale, ratio };
      paint(tile);
      target.drawImage(tile.image, on, down);
    }
  }
}

/** The tiles in view or about to be, from the middle outwards. All others are let go. */
function inView({ left, top, scale, ratio }) {
  const kept = new Map();
  const first = (edge) => Math.floor((edge - AHEAD) / TILE) * TILE;
  for (let y = first(top); y < top + canvas.height + AHEAD; y += TILE) {
    for (let x = first(left); x < left + canvas.width + AHEAD; x += TILE) {
      const name = `${x} ${y} ${scale} ${ratio}`;
      kept.set(name, tiles.get(name) ?? { left: x, top: y, scale, ratio });
    }
  }
  tiles = kept;
  const [x, y] = [left + (canvas.width - TILE) / 2, top + (canvas.height - TILE) / 2];
  const away = (tile) => Math.hypot(tile.left - x, tile.top - y);
  return [...kept.values()].sort((a, b) => away(a) - away(b));
}

/** Paint for this long, and tell whether that finished the picture. */
function drawTiles(milliseconds) {
  const [{ camera }, ratio] = [state, pixelRatio()];
  const [width, height] = [Math.ceil(camera.width * ratio), Math.ceil(camera.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  if (!width || !height) return true;
  const scale = camera.zoom * ratio;
  const [left, top] = [camera.x * scale - width / 2, camera.y * scale - height / 2].map(Math.round);
  const needed = inView({ left, top, scale, ratio });
  const end = performance.now() + milliseconds;
  for (const tile of needed) if (tile.edition !== edition && performance.now() <= end) paint(tile);

  const overlaps = (start, from, length) => start + TILE > from && start < from + length;
  const shown = needed.filter((t) => overlaps(t.left, left, width) && overlaps(t.top, top, height));
  if (last && shown.some((tile) => !tile.image)) {
    // The last frame, moved and scaled, stands in for the tiles to come.
    const factor = scale / last.scale;
    const place = [last.left * factor - left, last.top * factor - top];
    pen.globalCompositeOperation = "copy";
    pen.drawImage(canvas, ...place, width * factor, height * factor);
    pen.globalCompositeOperation = "source-over";
  }
  for (const tile of shown.filter(({ image }) => image)) {
    pen.clearRect(tile.left - left, tile.top - top, TILE, TILE);
    pen.drawImage(tile.image, tile.left - left, tile.top - top);
  }
  last = { left, top, scale, camera };
  canvas.ariaBusy = String(shown.some((tile) => tile.edition !== edition));
  return needed.every((tile) => tile.edition === edition);
}

function request() {
  if (pending) return;
  pending = true;
  requestAnimationFrame(() => {
    pending = false;
    if (!drawTiles(last && last.camera !== state.camera ? MOVING : RESTING)) request();
  });
}

function invalidate() {
  canvas.ariaBusy = "true";
  request();
}

on("camera", invalidate);
on(
  "scene palette smooth shading contours mask labels bins selection matches hidden fill dots colourBy showNew",
  () => {
    edition++;
    invalidate();
  },
);
