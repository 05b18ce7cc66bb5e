// The text of each download, as the writers in esom/formats spell it, and regions read back.

import { classifier, newStyle } from "./classes.js";
import * as grid from "./grid.js";
import { stroke, strokesOf } from "./outlines.js";
import * as rows from "./rows.js";
import { nameOf, state } from "./state.js";
import { facts } from "./unpack.js";

const oneLine = (cell) => String(cell).replace(/[\t\r\n]+/g, " ");
const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
const line = (cells) => `${cells.join("\t")}\n`;
const header = (...cells) =>
  `%${line(cells.map(oneLine).map((cell) => (cell.startsWith('"') ? quoted(cell) : cell)))}`;
const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const inOrder = (styles) => [...styles].sort((a, b) => a[0] - b[0]);

function cls({ keys, comments = [] }, classOf, styles) {
  return [
    ...comments,
    header(keys.length),
    ...inOrder(styles).map(([number, { name, colour }]) =>
      header(number, name, ...channels(colour)),
    ),
    Array.from(keys, (key, i) => line([key, classOf(i)])).join(""),
  ];
}

export function rowClasses(kind, set) {
  const classOf = classifier(kind);
  return cls(set, (i) => classOf(set.start + i), state[kind].styles);
}

export function selectionClasses() {
  return cls(rows.data, (row) => state.selection.rows[row], new Map(facts.selectionStyles));
}

export function mask() {
  const { values, styles } = state.mask;
  const { name, colour } = styles.get(0) ?? { name: "NO_CLASS", colour: "#ffffff" };
  const none = { name: `${name} (map ${grid.rows}x${grid.columns})`, colour };
  const keys = [...values.keys()];
  return cls({ keys }, (neuron) => values[neuron], new Map(styles).set(0, none));
}

export function names() {
  const { keys, comments, nameTitles, otherNames } = rows.data;
  const usual = nameTitles.every(
    (title, i) => title === (["name", "description"][i] ?? `text ${i + 1}`),
  );
  const own = Array.from(keys, (key, row) => [
    key,
    ...nameTitles.map((_, i) => (i ? rows.given(row, i) : nameOf(row))),
  ]);
  const safe = (cell) => (/^"([^"]|"")*"$/.test(cell) ? quoted(cell) : cell);
  const lines = [...own, ...otherNames].map((cells) =>
    line(cells.map((cell) => safe(oneLine(cell).trim()))),
  );
  const titles = usual ? "" : header("Key", ...nameTitles);
  return [...comments, header(lines.length), titles, lines.join("")];
}

/** The places in a set of its selected rows. */
export const chosenIn = (set) =>
  [...set.keys.keys()].filter((i) => state.selection.rows[set.start + i]);

export const keyList = (set) => [
  ...set.comments,
  chosenIn(set)
    .map((i) => line([set.keys[i]]))
    .join(""),
];

export function lrn(set) {
  const chosen = chosenIn(set);
  const columns = set.columns.filter(({ values }) => !Array.isArray(values));
  const cells = (i) => columns.map(({ values }) => rows.spelled(values[set.slots[i]], values));
  return [
    header(chosen.length),
    header(columns.length + 1),
    header(9, ...columns.map(({ type }) => type)),
    header(set.key === "key" ? "Key" : set.key, ...columns.map(({ title }) => title)),
    chosen.map((i) => line([set.keys[i], ...cells(i)])).join(""),
  ];
}

const GRID = {
  rows: grid.rows,
  columns: grid.columns,
  topology: facts.grid.topology,
  lattice: facts.grid.lattice,
};

/** One class or region a line, so that an edit shows as a small difference. */
export function regions() {
  const list = (entries) => `[${entries.map((each) => `\n  ${JSON.stringify(each)}`).join(",")}]`;
  const classes = inOrder(state.mask.styles).map(([number, style]) => ({
    class: number,
    ...style,
  }));
  const head = JSON.stringify({ version: 1, ...GRID }).slice(0, -1);
  return [
    `${head},\n "classes": ${list(classes)},\n "regions": ${list(strokesOf(state.mask.values))}}\n`,
  ];
}

function check(condition, cause) {
  if (!condition) throw new Error(cause);
}

const isCorner = (at) =>
  Array.isArray(at) && at.length === 2 && at.every((x) => Number.isFinite(x) && Math.abs(x) <= 1e9);
const hasOnly = (entry, ...keys) => Object.keys(entry).every((key) => keys.includes(key));

export function readRegions(text) {
  const file = JSON.parse(text);
  check(Array.isArray(file?.regions) && file.rows && file.columns, "not a file of regions");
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
    if (number && !styles.has(number))
      styles.set(number, newStyle(styles, number, `Class ${number}`));
    stroke(values, region);
  });
  return { values, styles };
}
