// Everything that changes, who is told of it, and undo. Values are replaced, never altered.

import * as grid from "./grid.js";
import * as rows from "./rows.js";
import { facts, unpack } from "./unpack.js";

const [UNDO_EDITS, UNDO_SELECTIONS] = [100, 30];

/** What the tools edit: regions of the map, or the bins of contigs. Rows have labels besides. */
export const MAIN = facts.bins ? "bins" : "mask";
export const KINDS = [MAIN, "labels"];

/** A class for each neuron or row, and the name and colour of each class. */
export async function unpackScheme({ values, styles }) {
  return { values: Float64Array.from(await unpack(values), Number), styles: new Map(styles) };
}

export const NOTHING = { area: new Uint8Array(grid.size), rows: new Uint8Array(rows.count) };

export const state = {
  mask: await unpackScheme(facts.mask),
  labels: await unpackScheme(facts.labels),
  bins: facts.bins && (await unpackScheme(facts.bins)),
  names: new Map(), // the edited ones, by row
  selection: NOTHING,
  // The above can be undone.
  history: { undo: [], redo: [] },
  hidden: { mask: new Set(), labels: new Set(), bins: new Set() },
  showNew: true,
  scene: null, // the layer and the bestmatches on show: see layers.js
  epoch: null, // the scene's, for those who need not hear of each layer
  camera: null, // see camera.js
  flood: null,
  tool: "pan",
  mode: "replace",
  path: [], // the corners of the lasso or polygon so far
  pointed: null, // the table's row under the pointer
  matches: null, // the rows that the search found
  sort: null,
  shortlist: null, // under "Selected only": 1 for each row that the table lists
  downloaded: {}, // the edits as they last went into a file
  // The form in the Display menu sets these.
  palette: facts.palette,
  smooth: true,
  shading: true,
  contours: 14,
  fill: 0.5,
  dots: 1,
  colourBy: facts.labels.styles.length ? "labels" : MAIN,
  showNames: false,
  seam: true,
};

const listeners = [];
const changed = new Set();

/** Call now, and once after each batch of changes to these keys. */
export function on(keys, listener) {
  listeners.push({ keys: keys.split(" "), listener });
  listener();
}

export function set(changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (state[key] === value) continue;
    if (!changed.size) queueMicrotask(notify);
    changed.add(key);
    state[key] = value;
  }
}

function notify() {
  const due = listeners.filter(({ keys }) => keys.some((key) => changed.has(key)));
  changed.clear();
  for (const { listener } of due) listener();
}

/** A function of the state that is worked out again only when one of these keys has changed. */
export function derived(keys, work) {
  let [inputs, result] = [[], null];
  return () => {
    const now = keys.split(" ").map((key) => state[key]);
    if (now.some((value, i) => value !== inputs[i])) [inputs, result] = [now, work()];
    return result;
  };
}

const current = (keys) => Object.fromEntries(Object.keys(keys).map((key) => [key, state[key]]));

const isEdit = (step) => Object.keys(step).some((key) => key !== "selection");

/** Make changes that can be undone. Mere selecting never costs an edit its undo or its redo. */
export function edit(changes) {
  const undo = [...state.history.undo, current(changes)]
    .filter((step, i, all) => isEdit(step) || i >= all.length - UNDO_SELECTIONS)
    .slice(-UNDO_EDITS - UNDO_SELECTIONS);
  const redo = isEdit(changes) ? [] : state.history.redo.filter(isEdit);
  set({ ...changes, history: { undo, redo }, flood: null });
}

function travel(from, to) {
  const step = state.history[from].at(-1);
  if (!step) return;
  const history = {
    [from]: state.history[from].slice(0, -1),
    [to]: [...state.history[to], current(step)],
  };
  set({ ...step, history, flood: null });
}

export const undo = () => travel("undo", "redo");
export const redo = () => travel("redo", "undo");

export const nameOf = (row) => state.names.get(row) ?? rows.given(row);
