// The map as tiles of pixels. Panning moves them, and each frame paints what it has time for.

import { $ } from "./dom.js";
import { stampDots } from "./dots.js";
import {
  fromHex,
  groundOf,
  lightness,
  look,
  mix,
  neuronsOf,
  RIM,
  rgb,
  SPAN,
  TILE,
} from "./ground.js";
import { LAST } from "./layers.js";
import { NOTHING, on, state } from "./state.js";

const [WHITE, INK, WATER] = [rgb(255, 255, 255), rgb(15, 20, 35), rgb(60, 140, 255)];
const [MOVING, RESTING] = [10, 60]; // milliseconds of painting in a frame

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
  const [{ values }, { area }] = [mask, selection];
  const fill = scene.terrain ? state.fill : 0; // elsewhere the colours are the message
  const [line, band] = [Math.round(ratio), Math.min(Math.round(1.6 * ratio), RIM)];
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
      else if (tint && fill)
        colour = mix(colour, tinted(colour, tint), Math.min(1.5 * fill, 1) * 0.9);
      if (area[neuron]) colour = differs(area, at, band) ? WHITE : mix(colour, WATER, 0.4);
      else if (selection !== NOTHING && touches(area, neurons, at, line)) colour = INK;
      pixels[to] = colour;
    }
  }
}

/** A tint keeps its hue only over grey. */
function tinted(colour, tint) {
  const grey = Math.min(lightness(colour) + 45, 255);
  return mix(rgb(grey, grey, grey), tint, 0.8 * state.fill);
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

/** The tiles that a frame needs, from the middle outwards. All others are let go. */
function inView({ left, top, scale, ratio }) {
  const kept = new Map();
  for (let y = Math.floor(top / TILE) * TILE; y < top + canvas.height; y += TILE) {
    for (let x = Math.floor(left / TILE) * TILE; x < left + canvas.width; x += TILE) {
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
export function drawTiles(milliseconds) {
  const [{ camera }, ratio] = [state, pixelRatio()];
  const [width, height] = [Math.ceil(camera.width * ratio), Math.ceil(camera.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  if (!width || !height) return true;
  const scale = camera.zoom * ratio;
  const [left, top] = [camera.x * scale - width / 2, camera.y * scale - height / 2].map(Math.round);
  const needed = inView({ left, top, scale, ratio });
  const end = performance.now() + milliseconds;
  for (const tile of needed) if (tile.edition !== edition && performance.now() <= end) paint(tile);

  if (last && needed.some((tile) => !tile.image)) {
    // The last frame, moved and scaled, stands in for the tiles to come.
    const factor = scale / last.scale;
    const place = [last.left * factor - left, last.top * factor - top];
    pen.globalCompositeOperation = "copy";
    pen.drawImage(canvas, ...place, width * factor, height * factor);
    pen.globalCompositeOperation = "source-over";
  }
  for (const tile of needed.filter(({ image }) => image)) {
    pen.clearRect(tile.left - left, tile.top - top, TILE, TILE);
    pen.drawImage(tile.image, tile.left - left, tile.top - top);
  }
  last = { left, top, scale, camera };
  return needed.every((tile) => tile.edition === edition);
}

function request() {
  canvas.ariaBusy = "true";
  if (pending) return;
  pending = true;
  requestAnimationFrame(() => {
    pending = false;
    if (drawTiles(last && last.camera !== state.camera ? MOVING : RESTING))
      canvas.ariaBusy = "false";
    else request();
  });
}

on("camera", request);
on(
  "scene palette smooth shading contours mask labels selection matches hidden fill dots colourBy showNew",
  () => {
    edition++;
    request();
  },
);
