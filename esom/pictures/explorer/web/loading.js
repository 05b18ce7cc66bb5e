// Regions read back, from outlines or from a class mask.

import { newStyle } from "./classes.js";
import { fromWord, GRID, hex, usualColour } from "./files.js";
import * as grid from "./grid.js";
import { stroke } from "./outlines.js";
import { facts } from "./unpack.js";

const STATED = /^(.*?) ?\(map[ :](\d+)x(\d+)(?::(\w+))?\)$/; // in the name of class 0
const NEITHER = "neither outlines (.regions.json) nor a class mask (.mask.cls)";

function check(condition, cause) {
  if (!condition) throw new Error(cause);
}

const isCorner = (at) =>
  Array.isArray(at) && at.length === 2 && at.every((x) => Number.isFinite(x) && Math.abs(x) <= 1e9);
const hasOnly = (entry, ...keys) => Object.keys(entry).every((key) => keys.includes(key));

/** Files of other programs, and a page of ready heights, do not know their map. */
function checked(mask, checksum) {
  const isChecked = !!(checksum && facts.checksum);
  check(!isChecked || checksum === facts.checksum, "drawn on another map of the same size");
  for (const number of new Set(mask.values)) {
    if (number && !mask.styles.has(number))
      mask.styles.set(number, newStyle(mask.styles, number, `Class ${number}`));
  }
  return { mask, isChecked };
}

export function readRegions(text) {
  check(/^\s*[{%#]/.test(text), NEITHER);
  return /^\s*\{/.test(text) ? fromOutlines(text) : fromMask(text);
}

function fromMask(text) {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const [values, styles] = [new Float64Array(grid.size).fill(NaN), new Map()];
  let stated = null;
  for (const line of lines) {
    const [, number, name, ...rgb] =
      /^%\s*(-?\d+)\s+(.*?)\s+(\d+)\s+(\d+)\s+(\d+)$/.exec(line) ?? [];
    if (!number) continue;
    check(
      rgb.every((part) => part < 256),
      `class ${number} is faulty`,
    );
    const colour = hex(rgb);
    if (name === number && colour === usualColour(+number)) continue; // it only fills the series
    const plain = fromWord(/^".*"$/.test(name) ? name.slice(1, -1).replaceAll('""', '"') : name);
    const [, own = plain, ...map] = (+number === 0 && STATED.exec(plain)) || [];
    if (map.length) stated = map;
    if (+number || own !== "NO_CLASS") styles.set(+number, { name: own, colour });
  }
  const ours = `${grid.rows} × ${grid.columns}`;
  const theirs = stated ? `${stated[0]} × ${stated[1]}` : ours;
  check(theirs === ours, `drawn on a ${theirs} map, but this one is ${ours}`);
  const partial = `not a class for each of the ${grid.size} neurons; the classes of rows go to --cls`;
  lines.forEach((line, i) => {
    if (!line || "%#".includes(line[0])) return;
    const cells = line.split(/\s+/).map(Number);
    check(cells.length === 2 && cells.every(Number.isSafeInteger), `line ${i + 1} is faulty`);
    check(Number.isNaN(values[cells[0]]), partial);
    values[cells[0]] = cells[1];
  });
  check(!values.includes(NaN), partial);
  return checked({ values, styles }, stated?.[2]);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("the file is damaged or cut short");
  }
}

function fromOutlines(text) {
  const file = parsed(text);
  check(Array.isArray(file.regions) && file.rows && file.columns, NEITHER);
  check((file.version ?? 1) === 1, `version ${file.version} is unknown`);
  const [theirs, ours] = [{ ...GRID, ...file }, GRID].map(
    (g) => `${g.rows} × ${g.columns} ${g.lattice} ${g.topology}`,
  );
  check(theirs === ours, `drawn on a ${theirs} map, but this one is ${ours}`);
  const [values, styles] = [new Float64Array(grid.size), new Map()];
  for (const { class: number, name = String(number), colour } of file.classes ?? []) {
    const isColour = colour === undefined || /^#[0-9a-f]{6}$/i.test(colour);
    check(
      Number.isSafeInteger(number) && typeof name === "string" && isColour,
      `class ${number} is faulty`,
    );
    styles.set(
      number,
      colour ? { name, colour: colour.toLowerCase() } : newStyle(styles, number, name),
    );
  }
  file.regions.forEach((region, i) => {
    const { class: number, mode = "add", polygon } = region ?? {};
    const isPolygon = Array.isArray(polygon) && polygon.length >= 3 && polygon.every(isCorner);
    const isStroke = Number.isSafeInteger(number) && ["add", "subtract"].includes(mode);
    check(
      isPolygon && isStroke && hasOnly(region, "class", "mode", "polygon"),
      `region ${i + 1} is faulty`,
    );
    stroke(values, region);
  });
  return checked({ values, styles }, file.checksum);
}
