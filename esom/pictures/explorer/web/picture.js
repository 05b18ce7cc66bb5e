// The map for print: a PNG of a given width, cropped, over its whole legend.

import { CENTRE, toMap } from "./camera.js";
import { numbersOf, styleOf, tally } from "./classes.js";
import { $, shortener } from "./dom.js";
import { lit } from "./dots.js";
import * as grid from "./grid.js";
import { barTitle, barValues } from "./guide.js";
import { drawInk } from "./ink.js";
import { LAST } from "./layers.js";
import * as rows from "./rows.js";
import { state } from "./state.js";
import { drawMap } from "./tiles.js";
import { facts } from "./unpack.js";

// Lengths are in CSS pixels, of which an inch has 96. So the text has 8 points.
const [FONT, LINE, GAP, BAR] = ["11px system-ui, sans-serif", 16, 12, 200];
const TALLEST = 1.3; // the map's height for the picture's width
const INK = "#161a22";

/** The whole map once, or as much of it as is in view. */
function framed(width, whole) {
  const ends = [CENTRE.x, CENTRE.y].map((middle, axis) => {
    const corner = Math.max(...grid.corners.map((each) => each[axis]));
    const half = grid.wraps ? [grid.width, grid.height][axis] / 2 : middle + corner;
    const own = [middle - half, middle + half];
    const seen = [
      [0, 0],
      [state.camera.width, state.camera.height],
    ].map((at) => toMap(at)[axis]);
    if (whole || grid.wraps) return whole ? own : seen;
    return [Math.max(own[0], seen[0]), Math.min(own[1], seen[1])];
  });
  const [across, down] = ends.map(([from, to]) => to - from);
  const [x, y] = ends.map(([from, to]) => (from + to) / 2);
  const zoom = Math.min(width / across, (TALLEST * width) / down);
  return { x, y, zoom, width: across * zoom, height: down * zoom };
}

/** The legend's groups of [shape, colour, name]. */
function groups() {
  const classes = (kind, shape, numbers) =>
    numbers
      .filter((number) => !state.hidden[kind].has(number))
      .map((number) => [shape, styleOf(kind, number).colour, styleOf(kind, number).name]);
  const kind = state.colourBy;
  const used = [...tally(kind, rows.all).keys()].sort((a, b) => a - b);
  const inRegions = kind === "mask" && state.mask.styles.size; // whose colours are listed below
  const colour = inRegions ? "#ffffff" : styleOf(kind, 0).colour;
  const plain = used.length ? [["dot", colour, "One row or more"]] : [];
  const dots = [
    ...(state[kind].styles.size && !inRegions ? classes(kind, "dot", used) : plain),
    rows.added && state.showNew && ["diamond", "#ffffff", "New rows"],
    lit() && ["ring", "#ffffff", state.matches ? "Found by the search" : "Selected"],
  ];
  const regions = state.scene.epoch === LAST ? numbersOf("mask").filter(Boolean) : [];
  return [state.dots ? dots.filter(Boolean) : [], classes("mask", "square", regions)];
}

/** Each entry's place, in lines under `top`. */
function laidOut(pen, width, top) {
  const short = shortener(
    groups()
      .flat()
      .map(([, , name]) => name),
    Math.floor(width / 7),
  );
  let y = top - LINE;
  return groups().flatMap((entries) => {
    let x = Infinity;
    return entries.map(([shape, colour, name]) => {
      const room = LINE + pen.measureText(short(name)).width;
      if (x + room > width) [x, y] = [0, y + LINE];
      x += room + GAP;
      return { shape, colour, name: short(name), x: x - room - GAP, y };
    });
  });
}

function drawEntry(pen, { shape, colour, name, x, y }) {
  pen.beginPath();
  if (shape === "square") pen.rect(x + 1, y + 3, 10, 10);
  else if (shape !== "diamond") pen.arc(x + 6, y + 8, shape === "ring" ? 5.5 : 4, 0, 2 * Math.PI);
  else
    for (const [dx, dy] of [
      [6, 3],
      [11, 8],
      [6, 13],
      [1, 8],
    ])
      pen.lineTo(x + dx, y + dy);
  pen.closePath();
  if (shape === "ring") pen.roundRect(x + 3.5, y + 5.5, 5, 5, 2.5);
  Object.assign(pen, { fillStyle: colour }).fill();
  pen.stroke();
  Object.assign(pen, { fillStyle: INK, textAlign: "left" }).fillText(name, x + LINE, y + 12);
}

function drawBar(pen, width, top) {
  const title = [barTitle(), facts.epochs[state.scene.epoch]?.title].filter(Boolean).join(", ");
  const length = Math.min(BAR, width - 2);
  Object.assign(pen, { fillStyle: INK }).fillText(title, 0, top + 11, width);
  pen.drawImage($("bar"), 1, top + LINE, length, 9);
  pen.strokeRect(1, top + LINE, length, 9);
  barValues(3).forEach((text, nth) => {
    pen.textAlign = ["left", "center", "right"][nth];
    pen.fillRect(0.7 + (nth * length) / 2, top + LINE + 9, 0.6, 3);
    pen.fillText(text, 1 + (nth * length) / 2, top + LINE + 23);
  });
}

export async function picture({ millimetres, dpi, whole }) {
  const [ratio, width] = [dpi / 96, (millimetres / 25.4) * 96];
  const camera = framed(width, whole);
  const sized = (...size) =>
    new OffscreenCanvas(...size.map((each) => Math.round(each * ratio) || 1));
  const map = sized(camera.width, camera.height).getContext("2d");
  // The drawing code looks through the state's camera. No listener runs meanwhile.
  const usual = { camera: state.camera, seam: state.seam };
  Object.assign(state, { camera, seam: state.seam && !whole });
  try {
    drawMap(map, ratio);
    map.scale(ratio, ratio);
    drawInk(map);
  } finally {
    Object.assign(state, usual);
  }

  const [barTop, listTop] = [camera.height + 6, camera.height + 3 * LINE + 4];
  const entries = laidOut(Object.assign(map, { font: FONT }), width, listTop);
  const pen = sized(width, (entries.at(-1)?.y ?? listTop - LINE) + LINE).getContext("2d");
  Object.assign(pen, { fillStyle: "#fff" }).fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.drawImage(map.canvas, 0, 0);
  pen.scale(ratio, ratio);
  Object.assign(pen, { font: FONT, strokeStyle: INK, lineWidth: 0.6 });
  drawBar(pen, width, barTop);
  for (const entry of entries) drawEntry(pen, entry);
  return withResolution(await pen.canvas.convertToBlob(), dpi);
}

/** A pHYs chunk after the header tells other programs how large to print it. */
function withResolution(png, dpi) {
  const [HEADER, chunk] = [33, new Uint8Array(21)];
  const fields = new DataView(chunk.buffer);
  chunk.set([0, 0, 0, 9, ...new TextEncoder().encode("pHYs")]);
  for (const at of [8, 12]) fields.setUint32(at, Math.round(dpi / 0.0254));
  chunk[16] = 1; // pixels a metre
  let crc = -1;
  for (const byte of chunk.subarray(4, 17)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  fields.setInt32(17, ~crc);
  return [png.slice(0, HEADER), chunk, png.slice(HEADER)];
}
