// The lists of classes, and the menu that edits one.

import { classifier, hide, merge, numbersOf, ofClass, restyle, styleOf, tally } from "./classes.js";
import { figures } from "./contigs.js";
import { $, h, icon, openAt, swatch, whole } from "./dom.js";
import * as rows from "./rows.js";
import { modeOf, ofRows, select, selected } from "./selection.js";
import { derived, KINDS, MAIN, NOTHING, on, set, state } from "./state.js";

const PAGE = 100;
const listed = { mask: PAGE, labels: PAGE, bins: PAGE };

/** A button for each of these classes. Nothing happens until one is pressed. */
export function classButtons(kind, numbers, choose) {
  return numbers.map((number) => {
    const { name, colour } = styleOf(kind, number);
    const onclick = () => choose(number);
    return h("button", { type: "button", onclick }, swatch(colour), name);
  });
}

function openMenu(kind, number, anchor) {
  const close = () => $("class-menu").hidePopover();
  const name = Object.assign($("class-name"), { value: styleOf(kind, number).name });
  const rename = () => {
    const text = name.value.trim();
    if (text && text !== styleOf(kind, number).name) restyle(kind, number, { name: text });
  };
  name.disabled = kind === "bins"; // a table of bins has only their numbers
  name.onchange = rename;
  name.onkeydown = ({ key }) => {
    if (key === "Escape") name.value = styleOf(kind, number).name;
  };
  $("class-menu").onsubmit = (event) => {
    event.preventDefault();
    close();
    rename();
  };
  const mergeInto = (other) => {
    close();
    merge(kind, number, other);
  };
  const others = numbersOf(kind).filter((other) => other && other !== number);
  $("merge").replaceChildren(h("h3", {}, "Merge into"), ...classButtons(kind, others, mergeInto));
  $("merge").hidden = !others.length;
  $("delete").onclick = () => mergeInto(0);
  openAt($("class-menu"), anchor);
  (name.disabled ? $("class-menu") : name).focus();
  name.select();
}

function iconButton(symbol, title, name, onclick, disabled = false) {
  const ariaLabel = `${title}: ${name}`;
  return h("button", { className: "small", title, ariaLabel, onclick, disabled }, icon(symbol));
}

/** The buttons that select and hide some rows. */
function picker({ number, name, count, chosen, members, isHidden, toggle }) {
  const onclick = (event) => select(members(), modeOf(event));
  const total = rows.dataCount || count ? whole(count) : "";
  return [
    h(
      "button",
      { className: "pick", title: `Select ${name}`, onclick },
      h("span", { className: "number" }, number),
      h("span", { className: "name" }, name),
      h("span", { className: "count" }, chosen > 0 && h("b", {}, `${whole(chosen)} / `), total),
    ),
    iconButton(isHidden ? "hidden" : "eye", isHidden ? "Show" : "Hide", name, toggle),
  ];
}

const binFigures = derived("bins", () => {
  const groups = [...Map.groupBy(rows.all, classifier("bins"))];
  return new Map(groups.map(([number, contigs]) => [number, figures(contigs)]));
});

function entry(kind, number, count, chosen) {
  const { name, colour } = styleOf(kind, number);
  const isHidden = state.hidden[kind].has(number);
  // On a page of bins the labels are the contigs' files.
  const isFixed =
    !state[kind].styles.has(number) || (MAIN === "bins" && (kind !== MAIN || !number));
  const members = () => ofClass(kind, number);
  const toggle = () => hide(kind, number, !isHidden);
  const open = (event) => openMenu(kind, number, event.currentTarget);
  const { text, full } = (kind === "bins" && binFigures().get(number)) || {};
  return h(
    "li",
    { className: isHidden ? "off" : "" },
    h("input", {
      type: "color",
      value: colour,
      title: "Recolour",
      ariaLabel: `Recolour: ${name}`,
      disabled: !state[kind].styles.has(number),
      onchange: (event) => restyle(kind, number, { colour: event.target.value }),
    }),
    picker({ number, name, count, chosen, members, isHidden, toggle }),
    iconButton(
      "pencil",
      kind === "bins" ? "Merge or delete" : "Rename, merge or delete",
      name,
      open,
      isFixed,
    ),
    text && h("small", { title: full }, text),
  );
}

/** The focus stays on the button in the same place. */
function refill(element, children) {
  const focused = [...element.querySelectorAll("button")].indexOf(document.activeElement);
  element.replaceChildren(...children.filter(Boolean));
  element.querySelectorAll("button")[focused]?.focus();
}

function list(kind) {
  const [counts, chosen] = [tally(kind, rows.all), tally(kind, selected().rows)];
  const numbers = numbersOf(kind);
  if (numbers.length && counts.has(0) && !numbers.includes(0)) numbers.push(0);
  const more = () => {
    listed[kind] *= 4;
    list(kind);
  };
  const rest = numbers.length - listed[kind];
  refill($(`${kind}-list`), [
    ...numbers.slice(0, listed[kind]).map((n) => entry(kind, n, counts.get(n) ?? 0, chosen.get(n))),
    rest > 0 && h("button", { onclick: more }, `${whole(rest)} more…`),
  ]);
  $(`${kind}-panel`).classList.toggle("empty", !numbers.length);
}

for (const kind of KINDS) on(`${kind} selection hidden`, () => list(kind));

function listNewRows() {
  const added = rows.all.subarray(rows.dataCount);
  const members = () => ofRows(added);
  const toggle = () => {
    if (state.showNew && state.selection !== NOTHING) select(members(), "subtract");
    set({ showNew: !state.showNew });
  };
  const chosen = selected().rows.filter(rows.isNew).length;
  const isHidden = !state.showNew;
  const buttons = picker({
    name: "New rows",
    count: added.length,
    chosen,
    members,
    isHidden,
    toggle,
  });
  const diamond = h("i", { className: "diamond" });
  refill($("new-list"), [h("li", { className: isHidden ? "off" : "" }, diamond, buttons)]);
}

$("new-list").hidden = !rows.added;
if (rows.added) on("selection showNew", listNewRows);
