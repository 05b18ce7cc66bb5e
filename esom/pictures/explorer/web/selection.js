// The selection: an area of neurons, and rows.

import { bottom, STEPS, shore, spill } from "./flood.js";
import * as grid from "./grid.js";
import { bestmatches, LAST } from "./layers.js";
import { enclose } from "./outlines.js";
import * as rows from "./rows.js";
import { derived, edit, MAIN, NOTHING, set, state } from "./state.js";

const NEURONS = new Int32Array(grid.size).map((_, neuron) => neuron);

/**
 * The selected rows, and the neurons that a region of them takes: theirs, and the drawn area less
 * the neurons of rows that were left out. `along` lists other rows that these neurons still carry.
 */
export const selected = derived("selection", () => {
  const { area: drawn, rows: marks } = state.selection;
  const chosen = rows.all.filter((row) => marks[row]);
  if (MAIN === "bins") return { rows: chosen, area: drawn, neurons: [], along: [] };
  const taken = drawn.slice();
  const others = rows.all.filter((row) => !marks[row] && bestmatches[row] >= 0);
  for (const row of others) if (!rows.isNew(row)) taken[bestmatches[row]] = 0;
  for (const row of chosen) if (bestmatches[row] >= 0) taken[bestmatches[row]] = 1;
  return {
    rows: chosen,
    area: drawn.map((inside, neuron) => inside & taken[neuron]),
    neurons: NEURONS.filter((neuron) => taken[neuron]),
    along: others.filter((row) => taken[bestmatches[row]]),
  };
});

const isOpen = (neuron) => !state.hidden.mask.has(state.mask.values[neuron]);

/** 1 for each row that is not hidden. What is hidden is safe from the tools. */
export const visible = derived("hidden mask labels bins showNew", () => {
  const isShown = (kind, at) => !state.hidden[kind].has(state[kind].values[at] ?? 0);
  return new Uint8Array(rows.count).map((_, row) => {
    if (rows.isNew(row)) return state.showNew;
    const inMain = MAIN === "bins" ? isShown("bins", row) : isShown("mask", bestmatches[row]);
    return inMain && isShown("labels", row);
  });
});

/** Shift adds and Alt or Ctrl subtracts, whichever mode is chosen. */
export function modeOf(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return "subtract";
  return event.shiftKey ? "add" : state.mode;
}

function combined(base, part, mode) {
  if (mode === "replace") return part;
  const join = mode === "add" ? (a, b) => a | b : (a, b) => a & ~b;
  const joined = (key) => base[key].map((was, i) => join(was, part[key][i]));
  return { area: joined("area"), rows: joined("rows") };
}

export function select(part, mode = "replace", base = state.selection) {
  edit({ selection: combined(base, part, mode) });
}

export function clear() {
  if (state.selection !== NOTHING || state.flood) select(NOTHING);
}

export function invert() {
  const { area, rows: chosen } = state.selection;
  select({
    area: area.includes(1) ? area.map((inside, neuron) => !inside && isOpen(neuron)) : area,
    rows: chosen.map((inside, row) => !inside && visible()[row]),
  });
}

export function ofRows(list, area = NOTHING.area) {
  const chosen = new Uint8Array(rows.count);
  for (const row of list) chosen[row] = 1;
  return { area, rows: chosen };
}

/**
 * With the rows that show there, and the contigs that have half of their windows there. On a
 * snapshot only the rows count: its neurons are not the map's.
 */
function ofArea(drawn) {
  const { neurons, epoch } = state.scene;
  const [inside, outside] = [new Int32Array(rows.count), new Int32Array(rows.count)];
  rows.owners.forEach((row, dot) => {
    (neurons[dot] >= 0 && drawn[neurons[dot]] ? inside : outside)[row]++;
  });
  const chosen = visible().map((shown, row) => shown && inside[row] >= (outside[row] || 1));
  const area = drawn.map((inside, neuron) => inside && epoch === LAST && isOpen(neuron));
  return { area, rows: chosen };
}

export function ofPolygon(polygon) {
  const area = new Uint8Array(grid.size);
  enclose(polygon, (neuron) => {
    area[neuron] = 1;
  });
  return ofArea(area);
}

/** Clusters are valleys, except where a layer shows density. */
export function startFlood(clicked, mode) {
  const { levels, name, range, raw } = state.scene;
  const fromTop = name === "p" || name === "hits";
  const heights = levels.map((level) => STEPS * (fromTop ? 1 - level : level));
  const seed = bottom(clicked, heights);
  const reached = spill(seed, heights);
  const [floor, rim] = fromTop ? [range[1], range[0]] : range;
  const height = (step) => raw(floor + ((rim - floor) * step) / STEPS);
  const flood = { reached, height, mode, base: state.selection, lowest: reached[seed] };
  select(NOTHING);
  set({ flood });
  floodTo(shore(reached, heights));
}

/** A flood stays one step to undo, however often its height changes. */
export function floodTo(wanted) {
  const { reached, base, mode, lowest } = state.flood;
  const step = Math.min(Math.max(wanted, lowest), STEPS);
  const lake = ofArea(new Uint8Array(grid.size).map((_, neuron) => reached[neuron] <= step));
  set({ selection: combined(base, lake, mode), flood: { ...state.flood, step } });
}
