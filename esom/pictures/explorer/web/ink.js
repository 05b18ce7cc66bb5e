// Lines and text over the map: the seam, names, rings around a few rows, the lasso.

import { copies, repeats, toScreen } from "./camera.js";
import { $, shortener } from "./dom.js";
import { dotRadius, residents } from "./dots.js";
import * as grid from "./grid.js";
import { bestmatches, LAST } from "./layers.js";
import { hearts } from "./outlines.js";
import * as rows from "./rows.js";
import { selected } from "./selection.js";
import { derived, MAIN, nameOf, on, state } from "./state.js";
import { pixelRatio } from "./tiles.js";

const MOST_RINGS = 12;
const LETTERS = 36;
const MOST_NAMES = 400;
const ROOM_FOR_NAMES = 6; // pixels from one neuron to the next

const canvas = $("ink");
let pen = canvas.getContext("2d");

/** Bins have no regions, so each neuron counts for the bin of the nearest window. */
function binAreas() {
  const [areas, queue] = [new Float64Array(grid.size).fill(NaN), []];
  const claim = (neuron, bin) => {
    if (neuron < 0 || !Number.isNaN(areas[neuron])) return;
    areas[neuron] = bin;
    queue.push(neuron);
  };
  for (const [dot, row] of rows.owners.entries())
    if (state.bins.values[row]) claim(bestmatches[dot], state.bins.values[row]);
  for (const neuron of queue)
    for (let side = 0; side < grid.sides; side++) claim(grid.across(neuron, side), areas[neuron]);
  return areas;
}

const anchors = derived(MAIN, () => {
  const { values, styles } = state[MAIN];
  const short = shortener(
    [...styles.values()].map(({ name }) => name),
    LETTERS,
  );
  const found = [...hearts(MAIN === "bins" ? binAreas() : values)];
  return found.map(([number, neuron]) => [number, neuron, short(styles.get(number).name)]);
});
const shortName = derived("names", () => shortener(Array.from(rows.all, nameOf), LETTERS));

/** White on black shows on any ground. */
function outline(width, dashes = []) {
  Object.assign(pen, { strokeStyle: "#0f1423b0", lineWidth: width + 2 }).stroke();
  pen.setLineDash(dashes);
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: width }).stroke();
  pen.setLineDash([]);
}

function seam() {
  const [{ width, height }, [left, top]] = [state.camera, toScreen([-0.5, -grid.rowHeight / 2])];
  for (const [colour, inset] of [
    ["#0f142359", 0],
    ["#ffffff80", 1],
  ]) {
    pen.fillStyle = colour;
    for (const x of repeats(left, 0)) pen.fillRect(Math.round(x) - inset, 0, 1, height);
    for (const y of repeats(top, 1)) pen.fillRect(0, Math.round(y) - inset, width, 1);
  }
}

function rings(chosen, extra) {
  const neurons = Array.from(chosen).flatMap((row) => [...rows.dotsOf(row, state.scene.neurons)]);
  if (neurons.length > 10 * MOST_RINGS) return; // the halos of so many show well enough
  const radius = dotRadius() + extra;
  pen.beginPath();
  for (const [x, y] of neurons.filter((n) => n >= 0).flatMap((n) => copies(n, radius))) {
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  }
  outline(1.5);
}

/** Write a name, unless it would cover an earlier one. */
function label(taken, text, x, y, centred) {
  const width = pen.measureText(text).width + 12;
  // One that an edge would cut moves inside.
  const left = Math.max(Math.min(centred ? x - width / 2 : x, state.camera.width - width), 0);
  y = Math.max(Math.min(y, state.camera.height - 9), 9);
  if (taken.some((box) => Math.abs(box.y - y) < 19 && box.left < left + width && left < box.right))
    return;
  taken.push({ y, left, right: left + width });
  pen.beginPath();
  pen.roundRect(left, y - 9, width, 18, 5);
  Object.assign(pen, { fillStyle: centred ? "#161a22d9" : "#ffffffd9" }).fill();
  Object.assign(pen, { fillStyle: centred ? "#fff" : "#161a22" }).fillText(text, left + 6, y + 4);
}

function names() {
  const taken = [];
  pen.font = "600 11px system-ui, sans-serif";
  for (const [number, neuron, name] of state.scene.epoch === LAST ? anchors() : []) {
    if (state.hidden[MAIN].has(number) || taken.length > MOST_NAMES) continue;
    for (const at of copies(neuron)) label(taken, name, ...at, true);
  }
  if (!state.showNames) return;
  pen.font = "11px system-ui, sans-serif";
  const { x, y, zoom, width, height } = state.camera;
  const { on: rowsOn } = residents();
  const reach = Math.hypot(width, height) / 2 / Math.max(zoom, ROOM_FOR_NAMES);
  const near = grid.around([x, y], reach).map(([neuron]) => neuron);
  const settled = [...new Set(near)].filter((neuron) => neuron >= 0 && rowsOn(neuron).length);
  for (const neuron of settled.slice(0, 5 * MOST_NAMES)) {
    const name = shortName()(nameOf(rowsOn(neuron)[0]));
    for (const [left, top] of name ? copies(neuron) : [])
      label(taken, name, left + dotRadius() + 2, top);
  }
}

function lasso() {
  pen.beginPath();
  for (const corner of state.path) pen.lineTo(...toScreen(corner));
  pen.closePath();
  Object.assign(pen, { fillStyle: "#3c8cff40", lineJoin: "round" }).fill("evenodd");
  outline(1.5, [5, 4]);
  if (state.tool !== "polygon") return;
  pen.beginPath();
  for (const [x, y] of state.path.map(toScreen)) pen.rect(x - 2, y - 2, 4, 4);
  outline(2);
}

/** What belongs in a picture too. */
export function drawInk(target) {
  const own = pen;
  pen = target;
  if (grid.wraps && state.seam) seam();
  names();
  pen = own;
}

let pending = 0;

function draw() {
  const [{ width, height }, ratio] = [state.camera, pixelRatio()];
  Object.assign(canvas, { width: Math.ceil(width * ratio), height: Math.ceil(height * ratio) });
  pen.scale(ratio, ratio);
  drawInk(pen);
  const few = state.matches ?? (state.selection.area.includes(1) ? [] : selected().rows);
  if (few.length <= MOST_RINGS) rings(few, 7);
  if (state.pointed !== null) rings([state.pointed], 10);
  if (state.path.length) lasso();
}

on(
  "camera scene mask labels bins names hidden showNew selection matches pointed path seam showNames dots",
  () => {
    cancelAnimationFrame(pending);
    pending = requestAnimationFrame(draw);
  },
);
