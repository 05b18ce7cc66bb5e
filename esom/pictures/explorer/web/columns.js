// The table's columns, and its rows in their order.

import { classifier, styleOf } from "./classes.js";
import { brief, shortener, swatch } from "./dom.js";
import * as grid from "./grid.js";
import { LAST } from "./layers.js";
import * as rows from "./rows.js";
import { ofRows } from "./selection.js";
import { derived, MAIN, nameOf, state } from "./state.js";

const LETTERS = 42; // of a text in its cell

const shortTitle = shortener([...rows.titles, ...rows.data.nameTitles], 24);
const room = (letters) => 32 + 7.6 * letters;

/** Wide enough for each of its texts, as they are cut. */
function text(title, value, texts = Array.from(rows.all, (row) => value(row) ?? "")) {
  const [short, heading] = [shortener(texts, LETTERS), shortTitle(title)];
  const longest = texts.reduce((most, each) => Math.max(most, each.length), heading.length);
  const width = room(Math.min(Math.max(longest, value === nameOf ? 12 : 6), LETTERS));
  const cell = (row) => short(value(row) ?? "");
  return { title, heading, value, width, cell, short, className: "text" };
}

function number(title, value, letters = 0) {
  const [heading, cell] = [shortTitle(title), (row) => brief(value(row))];
  return {
    title,
    heading,
    value,
    cell,
    width: room(Math.max(heading.length, letters)),
    className: "",
  };
}

function classColumn(title, kind) {
  const [classOf, { styles }] = [classifier(kind), state[kind]];
  const has = (row) => styles.has(classOf(row)) && (kind === "mask" || !rows.isNew(row));
  const column = text(
    title,
    classOf,
    [...styles.values()].map(({ name }) => name),
  );
  const full = (row) => (has(row) ? styleOf(kind, classOf(row)).name : "");
  const cell = (row) =>
    has(row) ? [swatch(styleOf(kind, classOf(row)).colour), column.short(full(row))] : "";
  return styles.size && { ...column, cell, full, width: column.width + 15 };
}

function dataColumn(title) {
  const held = rows.sets
    .flatMap((each) => each.columns)
    .find((each) => each.title === title).values;
  const value = rows.column(title);
  if (Array.isArray(held)) {
    const repeatsName = rows.all.every(
      (row) => (value(row) ?? rows.given(row)) === rows.given(row),
    );
    return !repeatsName && text(title, value);
  }
  const first = Array.from(held.slice(0, 200), (each) => brief(each).length);
  return { ...number(title, value, Math.max(8, ...first)), held };
}

/** On the epoch that is shown. */
const place = (part) => (row) =>
  state.scene.neurons[row] < 0 ? NaN : part(state.scene.neurons[row]);

const keyWidth = rows.all.reduce((most, row) => Math.max(most, String(rows.key(row)).length), 4);
const KEY = number("Key", rows.key, keyWidth);
const FURTHER = [
  ...rows.data.nameTitles.slice(1).map((title, i) => text(title, (row) => rows.given(row, i + 1))),
  ...rows.titles.map(dataColumn),
];
const names = derived("names", () => text(MAIN === "bins" ? "Contig" : "Name", nameOf));

const ofContigs = () => [names(), classColumn("Bin", "bins"), classColumn("File", "labels")];
const ofData = () => [
  KEY,
  names(),
  rows.added && text("Set", (row) => (rows.isNew(row) ? "◇ new" : "data"), []),
  classColumn("Class", "labels"),
  classColumn(state.scene.epoch === LAST ? "Region" : "Final region", "mask"),
  number(
    "Map row",
    place((neuron) => Math.floor(neuron / grid.columns)),
  ),
  number(
    "Map col.",
    place((neuron) => neuron % grid.columns),
  ),
];

export const KEYS = "epoch mask labels bins names";
export const columns = derived(KEYS, () =>
  [...(MAIN === "bins" ? ofContigs() : ofData()), ...FURTHER]
    .map((column, id) => column && { ...column, id })
    .filter(Boolean),
);

const COLLATOR = new Intl.Collator("en", { numeric: true });
const isBlank = (value) => value === undefined || value === "" || Number.isNaN(value);

/** Blanks come last in either direction. */
const sorted = derived(`${KEYS} sort`, () => {
  const column = columns().find(({ id }) => id === state.sort?.id);
  if (!column) return rows.all;
  const values = Array.from(rows.all, (row) => column.value(row));
  const compare = (a, b) =>
    typeof a === "string" ? COLLATOR.compare(a, b) : a < b ? -1 : +(a > b);
  const blank = values.map(isBlank);
  return rows.all.toSorted((a, b) =>
    blank[a] || blank[b] ? blank[a] - blank[b] : state.sort.sign * compare(values[a], values[b]),
  );
});

export const listed = derived(`${KEYS} sort matches shortlist`, () => {
  const kept = state.matches ? ofRows(state.matches).rows : state.shortlist;
  return kept ? sorted().filter((row) => kept[row]) : sorted();
});
