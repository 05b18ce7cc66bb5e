// The card that tells what is under the pointer.

import { toMap } from "./camera.js";
import { classifier, styleOf } from "./classes.js";
import { $, brief, counted, h, swatch } from "./dom.js";
import { dotRadius, residents } from "./dots.js";
import * as grid from "./grid.js";
import { LAST } from "./layers.js";
import * as rows from "./rows.js";
import { nameOf, state } from "./state.js";

const MOST_ROWS = 6;
const MOST_VALUES = 8;

/** The rows of the nearest dot within reach. */
export function rowsNear(at) {
  if (!state.dots) return [];
  const { on } = residents();
  const near = grid.around(at, Math.max((dotRadius() + 4) / state.camera.zoom, 0.5));
  const [neuron] = near.find(([n]) => n >= 0 && on(n).length) ?? [];
  return neuron === undefined ? [] : [...on(neuron)];
}

const pair = (term, value) => [h("dt", {}, term), h("dd", {}, value)];

function classTag(kind, number) {
  const { colour, name } = styleOf(kind, number);
  return h("span", {}, swatch(colour), name);
}

function heading(row) {
  const label = classifier("labels")(row);
  return h(
    "header",
    {},
    h("b", {}, nameOf(row) || `Row ${rows.key(row)}`),
    rows.isNew(row)
      ? h("span", {}, "◇ new")
      : state.labels.styles.has(label) && classTag("labels", label),
  );
}

/** The component on show comes first. */
function values(row) {
  const known = [...new Set([state.scene.title, ...rows.titles])]
    .map((title) => [title, rows.column(title)(row)])
    .filter(([, value]) => value !== undefined && value !== nameOf(row));
  const notes = rows.data.nameTitles.slice(1).map((title, i) => [title, rows.given(row, i + 1)]);
  const shown = [["Key", String(rows.key(row))], ...notes, ...known.slice(0, MOST_VALUES)];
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

export function hover(place) {
  const [card, at] = [$("card"), place && toMap(place)];
  const found = at ? rowsNear(at) : [];
  const neuron = found.length ? state.scene.neurons[found[0]] : at ? grid.neuronAt(at) : -1;
  $("readout").replaceChildren(...(neuron < 0 ? [] : readout(neuron)));
  card.hidden = !found.length;
  if (card.hidden) return;
  const rest = found.length - MOST_ROWS;
  const parts = [
    ...found.slice(0, MOST_ROWS).map(heading),
    rest > 0 && h("p", {}, `and ${counted(rest, "more row")}`),
    found.length > 1 && h("p", { className: "rule" }, "The first of them"),
    ...values(found[0]),
  ];
  card.replaceChildren(...parts.filter(Boolean));
  const { width, height } = state.camera;
  const fits = place[0] + 16 + card.offsetWidth < width;
  card.style.left = `${fits ? place[0] + 16 : place[0] - 16 - card.offsetWidth}px`;
  card.style.top = `${Math.max(Math.min(place[1] + 12, height - card.offsetHeight - 8), 8)}px`;
}

function readout(neuron) {
  const { values: heights, epoch } = state.scene;
  const place = `row ${Math.floor(neuron / grid.columns)}, column ${neuron % grid.columns}`;
  const region = epoch === LAST && state.mask.values[neuron];
  return [
    h("b", {}, brief(heights[neuron], 3)),
    ` at ${place} `,
    region ? classTag("mask", region) : "",
  ];
}
