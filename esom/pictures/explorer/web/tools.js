// The controls for selecting: tools, modes, and the bar that acts on a selection.

import { assign } from "./classes.js";
import { $, brief, buttonGroup, counted, h, whole } from "./dom.js";
import { STEPS } from "./flood.js";
import { classOptions } from "./legend.js";
import { isNew } from "./rows.js";
import { clear, floodTo, invert, selected } from "./selection.js";
import { on, set, state } from "./state.js";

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

on("selection flood", () => {
  const [{ rows, neurons }, { flood }] = [selected(), state];
  $("selection").hidden = !rows.length && !neurons.length && !flood;
  const added = rows.filter(isNew).length;
  const parts = [counted(rows.length - added, "row"), added && `${whole(added)} new`];
  $("selected").textContent = [...parts, counted(neurons.length, "neuron")]
    .filter(Boolean)
    .join(" · ");
  $("create").disabled = !neurons.length;
  $("flood").hidden = !flood;
  if (!flood) return;
  $("water").value = flood.step;
  $("water-height").textContent = brief(flood.height(flood.step), 3);
});

function targets(kind, label, none, ...more) {
  return h("optgroup", { label }, classOptions(kind, 0), more, new Option(none, `${kind} 0`));
}

on("mask labels", () =>
  $("assign").replaceChildren(
    new Option("Move to…", ""),
    targets("mask", "Regions", "No region"),
    targets("labels", "Classes of rows", "Class 0", new Option("New class", "labels")),
  ),
);
$("assign").onchange = ({ target }) => {
  const [kind, number] = target.value.split(" ");
  assign(kind, number && +number);
};

$("water").max = STEPS;
$("water").oninput = ({ target }) => floodTo(+target.value);
$("create").onclick = () => assign("mask");
$("invert").onclick = invert;
$("clear").onclick = clear;
