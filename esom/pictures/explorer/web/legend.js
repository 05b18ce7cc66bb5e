// The two lists of classes, and the menu that edits one.

import { classifier, hide, merge, restyle, styleOf, tally } from "./classes.js";
import { $, h, icon, openAt, whole } from "./dom.js";
import * as rows from "./rows.js";
import { modeOf, ofRows, select, selected } from "./selection.js";
import { on, state } from "./state.js";

const PAGE = 100;
const listed = { mask: PAGE, labels: PAGE };

export const numbersOf = (kind) => [...state[kind].styles.keys()].sort((a, b) => a - b);

export function classOptions(kind, except) {
  const numbers = numbersOf(kind).filter((number) => number !== except);
  return numbers.map((number) => new Option(styleOf(kind, number).name, `${kind} ${number}`));
}

function selectClass(kind, number, mode) {
  const classOf = classifier(kind);
  const members = rows.all.filter(
    (row) => classOf(row) === number && (kind === "mask" || !rows.isNew(row)),
  );
  const area =
    kind === "mask" ? Uint8Array.from(state.mask.values, (n) => n === number) : undefined;
  select(ofRows(members, area), mode);
}

function openMenu(kind, number, anchor) {
  const closing = (action) => (event) => {
    event.preventDefault();
    $("class-menu").hidePopover();
    action();
  };
  const name = Object.assign($("class-name"), { value: styleOf(kind, number).name });
  const rename = () => {
    const text = name.value.trim();
    if (text && text !== styleOf(kind, number).name) restyle(kind, number, { name: text });
  };
  name.onchange = rename;
  name.onkeydown = ({ key }) => {
    if (key === "Escape") name.value = styleOf(kind, number).name;
  };
  $("class-menu").onsubmit = closing(rename);
  const others = classOptions(kind, number);
  $("merge").replaceChildren(new Option("Merge into…", ""), ...others);
  $("merge").disabled = !others.length;
  $("merge").onchange = closing(() => merge(kind, number, +$("merge").value.split(" ")[1]));
  $("delete").onclick = closing(() => merge(kind, number, 0));
  openAt($("class-menu"), anchor);
  name.select();
}

function entry(kind, number, count, chosen) {
  const { name, colour } = styleOf(kind, number);
  const isHidden = state.hidden[kind].has(number);
  const isFixed = !state[kind].styles.has(number);
  const button = (symbol, title, onclick, disabled = false) =>
    h(
      "button",
      { className: "small", title, ariaLabel: `${title}: ${name}`, onclick, disabled },
      icon(symbol),
    );
  return h(
    "li",
    { className: isHidden ? "off" : "" },
    h("input", {
      type: "color",
      value: colour,
      title: "Recolour",
      ariaLabel: `Recolour: ${name}`,
      disabled: isFixed,
      onchange: (event) => restyle(kind, number, { colour: event.target.value }),
    }),
    h(
      "button",
      {
        className: "pick",
        title: `Select ${name}`,
        onclick: (event) => selectClass(kind, number, modeOf(event)),
      },
      h("span", { className: "number" }, number),
      h("span", { className: "name" }, name),
      h(
        "span",
        { className: "count" },
        chosen && h("b", {}, `${whole(chosen)} / `),
        rows.dataCount ? whole(count) : "",
      ),
    ),
    button(isHidden ? "hidden" : "eye", isHidden ? "Show" : "Hide", () =>
      hide(kind, number, !isHidden),
    ),
    button(
      "pencil",
      "Rename, merge or delete",
      (event) => openMenu(kind, number, event.currentTarget),
      isFixed,
    ),
  );
}

function list(kind) {
  const [counts, chosen] = [tally(kind, rows.all), tally(kind, selected().rows)];
  const numbers = numbersOf(kind);
  if (numbers.length && counts.has(0) && !numbers.includes(0)) numbers.push(0);
  const more = () => {
    listed[kind] *= 4;
    list(kind);
  };
  const element = $(`${kind}-list`);
  const focused = [...element.querySelectorAll("button")].indexOf(document.activeElement);
  element.replaceChildren(
    ...numbers.slice(0, listed[kind]).map((n) => entry(kind, n, counts.get(n) ?? 0, chosen.get(n))),
    numbers.length > listed[kind]
      ? h("button", { onclick: more }, `${whole(numbers.length - listed[kind])} more…`)
      : "",
  );
  element.querySelectorAll("button")[focused]?.focus();
  $(`${kind}-panel`).classList.toggle("empty", !numbers.length);
}

for (const kind of ["mask", "labels"]) on(`${kind} selection hidden`, () => list(kind));
