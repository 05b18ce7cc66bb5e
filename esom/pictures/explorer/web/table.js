// The data table. Only the cells in view exist, so its size does not matter.

import { reveal } from "./camera.js";
import { columns, KEYS, listed } from "./columns.js";
import { $, counted, h, whole } from "./dom.js";
import * as rows from "./rows.js";
import { selectHere } from "./search.js";
import { ofRows } from "./selection.js";
import { edit, MAIN, NOTHING, nameOf, on, set, state } from "./state.js";

const ROW = 26; // pixels
const TALLEST = 8e6; // browsers cap an element's height
const FROZEN = 2; // columns that do not scroll

const scroller = $("table");
let cursor = null; // the row that the keyboard is on
let range = null; // where a Shift-click's range starts, and what is selected besides it

function heading(column) {
  const sign = state.sort?.id === column.id ? state.sort.sign : 0;
  const onclick = () => set({ sort: sign < 0 ? null : { id: column.id, sign: sign ? -1 : 1 } });
  const { className, title, width } = column;
  const ariaSort = ["descending", "none", "ascending"][sign + 1];
  const properties = {
    id: `column-${column.id}`,
    className,
    title,
    ariaSort,
    onclick,
    tabIndex: 0,
  };
  return h("th", { ...properties, style: `width: ${width}px` }, column.heading);
}

function cell(column, row) {
  const value = column.value(row);
  const title = column.full?.(row) ?? (value === undefined ? "" : rows.spelled(value, column.held));
  const onclick = (event) => {
    if (event.detail !== 2 || column.value !== nameOf || event.shiftKey || event.ctrlKey) return;
    event.stopPropagation();
    rename(event.currentTarget, row);
  };
  return h("td", { className: column.className, title, onclick }, column.cell(row));
}

function rename(element, row) {
  if (rows.isNew(row) || MAIN === "bins") return;
  const input = h("input", {
    value: nameOf(row),
    ariaLabel: "Name",
    onclick: (e) => e.stopPropagation(),
  });
  input.onkeydown = (event) => {
    const { key } = event;
    event.stopPropagation();
    if (key === "Escape") input.value = nameOf(row);
    if (key === "Escape" || key === "Enter") scroller.focus();
  };
  input.onblur = () => {
    if (input.value !== nameOf(row)) edit({ names: new Map(state.names).set(row, input.value) });
    setTimeout(draw);
  };
  element.replaceChildren(input);
  input.focus();
  input.select();
}

/** As in a file manager: Ctrl toggles a row, and Shift spans from the last row that was picked. */
function pick(row, { shiftKey, ctrlKey, metaKey }) {
  const list = listed();
  const start = shiftKey && range?.made === state.selection ? list.indexOf(range.from) : -1;
  if (start >= 0) {
    const [from, to] = [start, list.indexOf(row)].sort((a, b) => a - b);
    selectHere(ofRows(list.subarray(from, to + 1)), "add", range.besides);
  } else {
    const besides = ctrlKey || metaKey ? state.selection : NOTHING;
    selectHere(ofRows([row]), besides.rows[row] ? "subtract" : "add", besides);
    range = { from: row, besides };
  }
  [cursor, range.made] = [row, state.selection];
  reveal(rows.dotsOf(row, state.scene.neurons)[0]);
}

/** How many rows fit, which is the first, and how far the rest scroll. */
function measures() {
  const room = Math.max(Math.floor(scroller.clientHeight / ROW) - 1, 1);
  const spare = Math.max(listed().length - room, 0);
  const travel = Math.min(spare * ROW, TALLEST);
  const first = Math.min(Math.round((scroller.scrollTop / (travel || 1)) * spare), spare);
  return { room, spare, travel, first };
}

/** The arrows move and select, with Shift as a range. With Ctrl they only move. */
function moveBy(step, event) {
  const [list, { room, spare, travel, first }] = [listed(), measures()];
  const from = list.indexOf(cursor);
  const wanted = from < 0 && Number.isFinite(step) ? first : from + step;
  const to = Math.min(Math.max(wanted, 0), list.length - 1);
  cursor = list[to];
  if (!event.ctrlKey && !event.metaKey) pick(cursor, event);
  const top = Math.min(Math.max(first, to - room + 1), to);
  if (top !== first) scroller.scrollTop = (top / spare) * travel;
  draw();
}

scroller.onkeydown = (event) => {
  const { key, target, ctrlKey, metaKey } = event;
  const { room } = measures();
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: room, PageUp: -room };
  const step = { ...steps, End: Infinity, Home: -Infinity }[key];
  const line = scroller.querySelector(".cursor");
  const isOurs = !$("ink").matches(":hover"); // over the map, Space pans and Enter ends a polygon
  if (target.matches("th") && (key === "Enter" || key === " ")) target.click();
  else if (step && listed().length) moveBy(step, event);
  else if (key === "a" && (ctrlKey || metaKey)) selectHere(ofRows(listed()));
  else if (key === " " && line && isOurs) pick(cursor, { ctrlKey: true });
  else if (line && (key === "F2" || (key === "Enter" && isOurs))) rename(line.cells[1], cursor);
  else return;
  event.preventDefault();
};

const position = () => `${scroller.scrollTop} ${scroller.scrollLeft}`;
let drawnAt;

function draw() {
  const focused = scroller.contains(document.activeElement) && document.activeElement;
  if (focused && focused !== scroller) scroller.focus();
  const [list, all, { room, travel, first }] = [listed(), columns(), measures()];
  const width = all.reduce((sum, column) => sum + column.width, 0);
  const overhang = width > scroller.clientWidth ? 180 : 0; // lets the last column come in whole
  $("extent").style = `width: ${width + overhang}px; height: ${scroller.clientHeight + travel}px`;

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
        className: row === cursor ? "cursor" : "",
        onclick: (event) => pick(row, event),
        onpointerenter: () => set({ pointed: row }),
      },
      shown.map((column) => cell(column, row)),
      h("td"),
    );
  drawnAt = position();
  $("window").style = `width: ${scroller.clientWidth}px; height: ${scroller.clientHeight}px`;
  $("cells").replaceChildren(
    h("thead", {}, h("tr", {}, shown.map(heading), h("th"))),
    h("tbody", {}, Array.from(list.subarray(first, first + room + 1), line)),
  );
  if (focused?.id) $(focused.id)?.focus({ preventScroll: true });
  const total = counted(rows.count, rows.noun);
  $("listed").textContent = list.length < rows.count ? `${whole(list.length)} of ${total}` : total;
}

scroller.tabIndex = 0;
// The event of a key's scrolling comes late, and would close a name that is being typed.
scroller.onscroll = () => position() !== drawnAt && draw();
scroller.onpointerleave = () => set({ pointed: null });
new ResizeObserver(draw).observe(scroller);

on("sort matches shortlist", () => {
  scroller.scrollTop = 0;
});
on(`${KEYS} sort matches shortlist selection`, draw);
