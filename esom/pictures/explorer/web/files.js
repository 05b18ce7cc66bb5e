// The text of each download, as the writers in esom/formats spell it.

import { classifier } from "./classes.js";
import * as grid from "./grid.js";
import { strokesOf } from "./outlines.js";
import * as rows from "./rows.js";
import { nameOf, state } from "./state.js";
import { facts } from "./unpack.js";

const oneLine = (cell) => String(cell).replace(/[\t\r\n]+/g, " ");
const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
const line = (cells) => `${cells.join("\t")}\n`;
const cellsOf = (cells) =>
  line(cells.map((cell) => (`${cell}`.startsWith('"') ? quoted(cell) : cell)));
const header = (...cells) => `%${cellsOf(cells)}`;
const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const inOrder = (styles) => [...styles].sort((a, b) => a[0] - b[0]);

const IDS_A_LINE = 100;
const MOST_UNUSED = 10000; // class numbers that get a line only to fill the series
const CODES = { " ": "\\_", "%": "\\pct" };

/** Other programs split a name at a blank and end it at a %. See formats/header.py. */
const asWord = (name) =>
  oneLine(name)
    .trim()
    .replace(/(\\*)([ %_]|pct)/g, (_, own, sign) => own + own + (CODES[sign] ?? sign));

export const fromWord = (word) =>
  word.replace(/(\\+)(_|pct)/g, (_, own, code) => {
    const sign = own.length % 2 ? { _: " ", pct: "%" }[code] : code;
    return own.slice(0, own.length >> 1) + sign;
  });

/** As `usual_colour` in core/classes.py. */
export function usualColour(number) {
  if (number <= facts.classColours.length) return facts.classColours[number - 1] ?? facts.unclassed;
  const [hue, l, s] = [0.618034, 0.414214, 0.732051].map((step) => ((number - 1) * step) % 1);
  const light = 0.28 + 0.5 * l;
  const reach = (0.55 + 0.45 * s) * Math.min(light, 1 - light);
  const turns = [0, 8, 4].map((start) => (start + 12 * hue) % 12);
  return hex(turns.map((k) => 255 * (light - reach * Math.max(Math.min(k - 3, 9 - k, 1), -1))));
}

export const hex = (rgb) =>
  `#${rgb.map((part) => Math.round(part).toString(16).padStart(2, "0")).join("")}`;

/** A line for each class from 0, as the binning scripts need, and then the negative ones. */
function classLines(styles) {
  const numbers = new Set([0, ...styles.keys()]);
  const last = [...numbers].reduce((a, b) => Math.max(a, b));
  if (last < numbers.size + MOST_UNUSED) for (let n = 1; n < last; n++) numbers.add(n);
  const ordered = [...numbers].sort((a, b) => (a < 0) - (b < 0) || Math.abs(a) - Math.abs(b));
  return ordered.map((number) => {
    const { name = "", colour = usualColour(number) } = styles.get(number) ?? {};
    return header(number, asWord(name) || number, ...channels(colour));
  });
}

/** As Python spells it. */
const json = (text) =>
  JSON.stringify(text).replace(
    /[^ -~]/g,
    (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** The comments that give the ids of these rows of a set, and of no others. */
function idComments({ keys, ids, idCount }, chosen = [...keys.keys()]) {
  if (!ids) return "";
  const isEvery = chosen.length === idCount;
  const entries = isEvery
    ? chosen.toSorted((a, b) => keys[a] - keys[b]).map((i) => json(ids[i]))
    : chosen.map((i) => `"${keys[i]}": ${json(ids[i])}`);
  const lines = [];
  for (let start = 0; start < entries.length; start += IDS_A_LINE) {
    const some = entries.slice(start, start + IDS_A_LINE).join(", ");
    lines.push(`# esom.ids = ${isEvery ? `[${some}]` : `{${some}}`}\n`);
  }
  return lines.join("");
}

function cls(set, classOf, styles) {
  const { keys, rowsComment = "" } = set;
  return [
    rowsComment,
    idComments(set),
    header(keys.length),
    ...classLines(styles),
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
  const map = ["map", `${grid.rows}x${grid.columns}`, facts.checksum].filter(Boolean);
  const none = { name: `${name}(${map.join(":")})`, colour };
  const keys = [...values.keys()];
  return cls({ keys }, (neuron) => values[neuron], new Map(styles).set(0, none));
}

export function names() {
  const { keys, rowsComment, nameTitles } = rows.data;
  const usual = nameTitles.every(
    (title, i) => title === (["name", "description"][i] ?? `text ${i + 1}`),
  );
  const own = Array.from(keys, (key, row) => [
    key,
    ...nameTitles.map((_, i) => (i ? rows.given(row, i) : asWord(nameOf(row)))),
  ]);
  const safe = (cell) => (/^"([^"]|"")*"$/.test(cell) ? quoted(cell) : cell);
  const lines = own.map((cells) => line(cells.map((cell) => safe(oneLine(cell).trim()))));
  const titles = `# esom.titles = [${nameTitles.map(json).join(", ")}]\n`;
  const comments = [rowsComment, idComments(rows.data), rowsComment && !usual ? titles : ""];
  return [...comments, header(lines.length), lines.join("")];
}

/** The places in a set of its selected rows. */
export const chosenIn = (set) =>
  [...set.keys.keys()].filter((i) => state.selection.rows[set.start + i]);

export const keyList = (set) => [
  set.rowsComment,
  idComments(set, chosenIn(set)),
  chosenIn(set)
    .map((i) => line([set.keys[i]]))
    .join(""),
];

export const contigs = () => [
  chosenIn(rows.data)
    .map((row) => line([nameOf(row)]))
    .join(""),
];

export function bins() {
  const lines = Array.from(rows.all, (row) => line([nameOf(row), state.bins.values[row]]));
  return [line(["contig", "bin"]), lines.join("")];
}

export function lrn(set) {
  const chosen = chosenIn(set);
  const columns = set.columns.filter(({ values }) => !Array.isArray(values));
  const cells = (i) => columns.map(({ values }) => rows.spelled(values[set.slots[i]], values));
  const head = [
    [chosen.length],
    [columns.length + 1],
    [9, ...columns.map(({ type }) => type)],
    ["Key", ...columns.map(({ title }) => asWord(title))],
  ];
  return [
    set.lrnComments,
    idComments(set, chosen),
    ...head.map((cells) => `% ${cellsOf(cells)}`),
    chosen.map((i) => line([set.keys[i], ...cells(i)])).join(""),
  ];
}

export const GRID = {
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
  const stated = { version: 1, ...GRID, checksum: facts.checksum ?? undefined };
  const head = JSON.stringify(stated).slice(0, -1);
  return [
    `${head},\n "classes": ${list(classes)},\n "regions": ${list(strokesOf(state.mask.values))}}\n`,
  ];
}
