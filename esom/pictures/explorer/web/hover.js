// The card that tells what is under the pointer.

import { toMap } from "./camera.js";
import { classifier, styleOf } from "./classes.js";
import { $, brief, counted, h, swatch } from "./dom.js";
import { dotRadius, lit, residents } from "./dots.js";
import * as grid from "./grid.js";
import { LAST } from "./layers.js";
import * as rows from "./rows.js";
import { KINDS, nameOf, on, state } from "./state.js";

const MOST_ROWS = 6;
const MOST_VALUES = 8;

/** The rows of the nearest dot within reach, those that stand out first. */
export function dotNear(at) {
  if (!state.dots) return { found: [] };
  const [{ on: rowsOn }, marks] = [residents(), lit()];
  const near = grid.around(at, Math.max((dotRadius() + 4) / state.camera.zoom, 0.5));
  const [neuron] = near.find(([n]) => n >= 0 && rowsOn(n).length) ?? [];
  const found = neuron === undefined ? [] : [...new Set(rowsOn(neuron))];
  return { neuron, found: marks ? found.sort((a, b) => marks[b] - marks[a]) : found };
}

const pair = (term, value) => [h("dt", {}, term), h("dd", {}, value)];

function classTag(kind, number) {
  const { colour, name } = styleOf(kind, number);
  return h("span", {}, swatch(colour), name);
}

const titleOf = (row) => nameOf(row) || `Row ${rows.key(row)}`;

function heading(row) {
  const tags = KINDS.filter((kind) => kind !== "mask").map((kind) => {
    const number = classifier(kind)(row);
    return state[kind].styles.has(number) && classTag(kind, number);
  });
  return h("header", {}, h("b", {}, titleOf(row)), rows.isNew(row) ? h("span", {}, "◇ new") : tags);
}

/** The component on show comes first. */
function values(row) {
  const known = [...new Set([state.scene.title, ...rows.titles])]
    .map((title) => [title, rows.column(title)(row)])
    .filter(([, value]) => value !== undefined && value !== nameOf(row));
  const notes = rows.data.nameTitles.slice(1).map((title, i) => [title, rows.given(row, i + 1)]);
  if (rows.noun === "row") notes.unshift(["Key", String(rows.key(row))]);
  const shown = [...notes, ...known.slice(0, MOST_VALUES)];
  const rest = known.length - MOST_VALUES;
  return [
    h(
      "dl",
      {},
      shown.flatMap(([title, value]) => pair(title, brief(value))),
    ),
    rest > 0 && h("p", {}, `${counted(rest, "more column")} in the table`),
  ];
}

let pointer = null;

export function hover(place) {
  pointer = place;
  const [card, at] = [$("card"), place && toMap(place)];
  const { found = [], neuron = at ? grid.neuronAt(at) : -1 } = at ? dotNear(at) : {};
  $("readout").replaceChildren(...(neuron < 0 ? [] : readout(neuron)));
  card.hidden = !found.length;
  if (card.hidden) return;
  const rest = found.length - MOST_ROWS;
  const parts = [
    ...found.slice(0, MOST_ROWS).map(heading),
    rest > 0 && h("p", {}, `and ${counted(rest, `more ${rows.noun}`)}`),
    found.length > 1 && h("p", { className: "rule" }, titleOf(found[0])),
    ...values(found[0]),
  ];
  card.replaceChildren(...parts.filter(Boolean));
  const { width, height } = state.camera;
  const fits = place[0] + 16 + card.offsetWidth < width;
  card.style.left = `${fits ? place[0] + 16 : place[0] - 16 - card.offsetWidth}px`;
  card.style.top = `${Math.max(Math.min(place[1] + 12, height - card.offsetHeight - 8), 8)}px`;
}

/** A plane that had to be packed tightly says how far off it may be. */
function valueAt(neuron) {
  const { values: heights, raw, step, stride } = state.scene;
  const value = raw(heights[neuron]);
  const error = stride ? Math.abs(raw(heights[neuron] + step / 2) - value) : 0;
  const doubt = error > 0.005 * Math.abs(value) ? ` ± ${brief(error, 2)}` : "";
  return `${stride > 1 ? "about " : ""}${brief(value, 3)}${doubt}`;
}

function readout(neuron) {
  const { epoch } = state.scene;
  const place = `row ${Math.floor(neuron / grid.columns)}, column ${neuron % grid.columns}`;
  const region = epoch === LAST && state.mask.values[neuron];
  return [h("b", {}, valueAt(neuron)), ` at ${place} `, region ? classTag("mask", region) : ""];
}

on("scene camera mask labels bins names hidden showNew dots selection matches", () =>
  hover(pointer),
);
