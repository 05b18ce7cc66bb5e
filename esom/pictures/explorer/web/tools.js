// The controls for selecting: tools, modes, and the bar that acts on a selection.

import { assign, numbersOf } from "./classes.js";
import { figures } from "./contigs.js";
import { $, brief, buttonGroup, counted, h, whole } from "./dom.js";
import { STEPS } from "./flood.js";
import { bestmatches } from "./layers.js";
import { classButtons } from "./legend.js";
import { isNew, noun } from "./rows.js";
import { clear, floodTo, invert, ofRows, select, selected } from "./selection.js";
import { MAIN, on, set, state } from "./state.js";

const HINTS = {
  pan: "Drag to pan, scroll to zoom, click a dot to select it.",
  lasso: "Draw around an area. Shift adds, Alt subtracts, Space pans.",
  polygon: "Click the corners, then Enter or double-click. Backspace takes one back.",
  flood: "Click a valley to flood it, then set the height.",
};

for (const key of ["tool", "mode"]) {
  const mark = buttonGroup(key, (value) => set({ [key]: value }));
  on(key, () => mark(state[key]));
}
on("tool", () => {
  $("hint").textContent = HINTS[state.tool];
});

/** Where a region cannot hold just the selected rows. */
function caveat() {
  const { rows, along } = selected();
  const unplaced = MAIN === "mask" ? rows.filter((row) => bestmatches[row] < 0).length : 0;
  return [
    along.length && `A region also takes ${counted(along.length, "other row")} on these neurons.`,
    unplaced && `No region holds the ${counted(unplaced, "row")} without a place on the map.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function summary() {
  const { rows, neurons } = selected();
  const added = rows.filter(isNew).length;
  const extent = MAIN === "bins" ? figures(rows).text : counted(neurons.length, "neuron");
  const parts = [counted(rows.length - added, noun), added && `${whole(added)} new`, extent];
  return parts.filter(Boolean).join(" · ");
}

on("selection flood", () => {
  const [{ rows, neurons, along }, { flood }] = [selected(), state];
  $("selection").hidden = !rows.length && !neurons.length && !flood;
  $("hint").hidden = !$("selection").hidden;
  $("selected").textContent = summary();
  Object.assign($("along"), { textContent: caveat(), hidden: !caveat(), disabled: !along.length });
  $("create").disabled = !(MAIN === "bins" ? rows : neurons).length;
  $("flood").hidden = !flood;
  if (!flood) return;
  $("water").value = flood.step;
  $("water-height").textContent = brief(flood.height(flood.step), 3);
});

function targets(kind, title, note) {
  const move = (number) => {
    $("targets").hidePopover();
    assign(kind, number);
  };
  return [
    h("h3", {}, title),
    note && h("small", {}, note),
    ...classButtons(kind, [...numbersOf(kind).filter(Boolean), 0], move),
    kind === "labels" && h("button", { onclick: () => move() }, "New class"),
  ];
}

$("targets").addEventListener("beforetoggle", ({ newState }) => {
  if (newState !== "open") return;
  const { rows, neurons } = selected();
  const added = rows.filter(isNew).length;
  const unclassed = added && `New rows have no class, so ${whole(added)} stay as they are.`;
  const entries = [
    MAIN === "bins" && targets("bins", "Bins"),
    MAIN === "mask" && neurons.length && targets("mask", "Regions", caveat()),
    MAIN === "mask" && rows.length > added && targets("labels", "Classes of rows", unclassed),
  ];
  $("targets").replaceChildren(...entries.flat().filter(Boolean));
});

$("along").onclick = () => select(ofRows(selected().along), "add");
$("water").max = STEPS;
$("water").oninput = ({ target }) => floodTo(+target.value);
$("create").textContent = MAIN === "bins" ? "New bin" : "New region";
$("create").onclick = () => assign(MAIN);
$("invert").onclick = invert;
$("clear").onclick = clear;
