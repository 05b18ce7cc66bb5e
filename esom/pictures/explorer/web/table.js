// The data table. Only the cells in view exist, so its size does not matter.

import { reveal } from "./camera.js";
import { classifier, styleOf } from "./classes.js";
import { $, brief, counted, h, shortened, swatch, whole } from "./dom.js";
import * as grid from "./grid.js";
import { bestmatches } from "./layers.js";
import * as rows from "./rows.js";
import { ofRows, select, selected } from "./selection.js";
import { derived, edit, nameOf, on, set, state } from "./state.js";

const ROW = 26; // pixels
const TALLEST = 8e6; // browsers cap an element's height
const LETTERS = 42; // of a text in its cell
const FROZEN = 2; // columns that do not scroll

const scroller = $("table");
let ownSelection = null;
let anchor = 0; // the row that a Shift-click's range starts from

const text = (title, value, width) => ({ title, value, width, className: "text" });
const number = (title, value, width = 96) => ({ title, value, width, className: "" });
const placed = (part) => (row) => (bestmatches[row] < 0 ? NaN : part(bestmatches[row]));

function classColumn(title, kind) {
  const classOf = classifier(kind);
  const cell = (row) => {
    const { colour, name } = styleOf(kind, classOf(row));
    return state[kind].styles.has(classOf(row)) ? [swatch(colour), name] : "";
  };
  return state[kind].styles.size && { ...text(title, classOf, 130), cell };
}

function dataColumn(title) {
  const held = rows.sets
    .flatMap((each) => each.columns)
    .find((each) => each.title === title).values;
  const value = rows.column(title);
  const first = Array.from(held.slice(0, 200), (each) => brief(each).length);
  const width = 30 + 7 * Math.min(Math.max(title.length, 9, ...first), 22);
  if (!Array.isArray(held)) return { ...number(title, value, width), held };
  const repeatsName = rows.all.every((row) => (value(row) ?? rows.given(row)) === rows.given(row));
  return !repeatsName && text(title, value, width);
}

const DATA = rows.titles.map(dataColumn);
const longest = rows.data.names[0].reduce((most, name) => Math.max(most, name.length), 0);
const NAME = text("Name", nameOf, 24 + 7.5 * Math.min(Math.max(longest, 12), LETTERS));
const keyWidth = rows.all.reduce((most, row) => Math.max(most, String(rows.key(row)).length), 5);

const columns = derived("mask labels", () =>
  [
    number("Key", rows.key, 30 + 8 * keyWidth),
    NAME,
    rows.added && text("Set", (row) => (rows.isNew(row) ? "◇ new" : "data"), 70),
    classColumn("Class", "labels"),
    classColumn("Region", "mask"),
    number(
      "Map row",
      placed((neuron) => Math.floor(neuron / grid.columns)),
      88,
    ),
    number(
      "Map col.",
      placed((neuron) => neuron % grid.columns),
      88,
    ),
    ...rows.data.nameTitles
      .slice(1)
      .map((title, i) => text(title, (row) => rows.given(row, i + 1), 180)),
    ...DATA,
  ]
    .map((column, id) => column && { ...column, id })
    .filter(Boolean),
);

const COLLATOR = new Intl.Collator("en", { numeric: true });
const isBlank = (value) => value === undefined || value === "" || Number.isNaN(value);

/** Blanks come last in either direction. */
const sorted = derived("sort mask labels names", () => {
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

const listed = derived("sort mask labels names matches onlySelected selection", () => {
  const kept = state.matches
    ? ofRows(state.matches).rows
    : state.onlySelected && state.selection.rows;
  return kept ? sorted().filter((row) => kept[row]) : sorted();
});

function heading(column) {
  const sign = state.sort?.id === column.id ? state.sort.sign : 0;
  const onclick = () => {
    set({ sort: sign < 0 ? null : { id: column.id, sign: sign ? -1 : 1 } });
    scroller.scrollTop = 0;
  };
  const { className, title } = column;
  const ariaSort = ["descending", "none", "ascending"][sign + 1];
  return h("th", { className, title, ariaSort, onclick, style: `width: ${column.width}px` }, title);
}

function cell(column, row) {
  const value = column.value(row);
  const full = column.cell || value === undefined ? "" : rows.spelled(value, column.held);
  const onclick = (event) => event.detail === 2 && column.value === nameOf && rename(event, row);
  const content = column.cell?.(row) ?? shortened(brief(value), LETTERS);
  return h("td", { className: column.className, title: full, onclick }, content);
}

function rename(event, row) {
  event.stopPropagation();
  if (rows.isNew(row)) return;
  const input = h("input", {
    value: nameOf(row),
    ariaLabel: "Name",
    onclick: (e) => e.stopPropagation(),
  });
  input.onkeydown = ({ key }) => {
    if (key === "Escape") input.value = nameOf(row);
    if (key === "Escape" || key === "Enter") input.blur();
  };
  input.onblur = () => {
    if (input.value !== nameOf(row)) edit({ names: new Map(state.names).set(row, input.value) });
    setTimeout(draw);
  };
  event.currentTarget.replaceChildren(input);
  input.select();
}

function pick(event, row) {
  const list = listed();
  const [from, to] = [list.indexOf(anchor), list.indexOf(row)].sort((a, b) => a - b);
  const toggled = state.selection.rows[row] ? "subtract" : "add";
  if (event.shiftKey && from >= 0) select(ofRows(list.subarray(from, to + 1)), "add");
  else if (event.ctrlKey || event.metaKey) select(ofRows([row]), toggled);
  // In the list of selected rows, a plain click must not throw the others away.
  else if (state.matches || !state.onlySelected) select(ofRows([row]));
  [anchor, ownSelection] = [row, state.selection];
  reveal(state.scene.neurons[row]);
}

function draw() {
  if (scroller.contains(document.activeElement) && document.activeElement !== scroller)
    document.activeElement.blur();
  const [list, all] = [listed(), columns()];
  const room = Math.max(Math.floor(scroller.clientHeight / ROW) - 1, 1);
  const spare = Math.max(list.length - room, 0);
  const travel = Math.min(spare * ROW, TALLEST);
  const width = all.reduce((sum, column) => sum + column.width, 0);
  const overhang = width > scroller.clientWidth ? 180 : 0; // lets the last column come in whole
  $("extent").style = `width: ${width + overhang}px; height: ${scroller.clientHeight + travel}px`;
  const first = Math.min(Math.round((scroller.scrollTop / (travel || 1)) * spare), spare);

  const shown = all.slice(0, FROZEN);
  let [passed, filled] = [0, shown[0].width + shown[1].width];
  for (const column of all.slice(FROZEN)) {
    passed += column.width;
    if (passed - column.width / 2 < scroller.scrollLeft || filled > scroller.clientWidth) continue;
    shown.push(column);
    filled += column.width;
  }
  const line = (row) =>
    h(
      "tr",
      {
        ariaSelected: String(!!state.selection.rows[row]),
        onclick: (event) => pick(event, row),
        onpointerenter: () => set({ pointed: state.scene.neurons[row] }),
      },
      shown.map((column) => cell(column, row)),
      h("td"),
    );
  $("window").style = `width: ${scroller.clientWidth}px; height: ${scroller.clientHeight}px`;
  $("cells").replaceChildren(
    h("thead", {}, h("tr", {}, shown.map(heading), h("th"))),
    h("tbody", {}, Array.from(list.subarray(first, first + room + 1), line)),
  );
  const total = counted(rows.count, "row");
  $("listed").textContent = list.length < rows.count ? `${whole(list.length)} of ${total}` : total;
}

/** Names, their further fields, and whole keys. */
function search() {
  const wanted = $("search").value.trim().toLowerCase();
  const fields = rows.data.nameTitles.map((_, i) => (i ? (row) => rows.given(row, i) : nameOf));
  const fits = (row) =>
    String(rows.key(row)) === wanted ||
    fields.some((field) => field(row).toLowerCase().includes(wanted));
  set({ matches: wanted ? rows.all.filter(fits) : null });
  scroller.scrollTop = 0;
}

$("search").oninput = search;
$("search").onkeydown = (event) => {
  if (event.key === "Enter" && state.matches?.length) {
    select(ofRows(state.matches), event.shiftKey ? "add" : "replace");
    reveal(state.scene.neurons[state.matches[0]]);
  } else if (event.key !== "Escape") return;
  $("search").value = "";
  $("search").blur();
  search();
};
$("only-selected").onchange = (event) => set({ onlySelected: event.target.checked });
scroller.onscroll = draw;
scroller.onpointerleave = () => set({ pointed: null });
new ResizeObserver(draw).observe(scroller);

// The table follows what is selected elsewhere.
on("selection", () => {
  const isEmpty = !selected().rows.length;
  if (state.selection !== ownSelection || isEmpty) set({ onlySelected: !isEmpty });
  $("only-selected").disabled = isEmpty;
});
on("onlySelected", () => {
  $("only-selected").checked = state.onlySelected;
  scroller.scrollTop = 0;
});
on("sort mask labels names matches onlySelected selection", draw);
