// Buttons, forms and keys. A key presses the control that lists it in data-key.

import { fit, panBy, zoomBy } from "./camera.js";
import { assign } from "./classes.js";
import { $, brief, counted, h, openAt } from "./dom.js";
import { saveRegions, stem } from "./downloads.js";
import { STEPS } from "./flood.js";
import * as grid from "./grid.js";
import { has, LAST, show } from "./layers.js";
import { classOptions } from "./legend.js";
import { dropCorner, finishPath } from "./pointer.js";
import * as rows from "./rows.js";
import { clear, floodTo, invert, modeOf, selected } from "./selection.js";
import { on, redo, set, state, undo } from "./state.js";
import { facts } from "./unpack.js";

const HINTS = {
  pan: "Drag to pan, scroll to zoom, click a dot to select it.",
  lasso: "Draw around an area. Shift adds, Alt subtracts, Space pans.",
  polygon: "Click the corners, then Enter or double-click. Backspace takes one back.",
  flood: "Click a valley to flood it, then set the height.",
};
const all = (selector) => [...document.querySelectorAll(selector)];

function choices(key, isChosen, choose) {
  const buttons = all(`[data-${key}]`).filter((each) => each.matches("button"));
  for (const button of buttons) button.onclick = () => choose(button.dataset[key]);
  return () => {
    for (const button of buttons) button.ariaPressed = String(isChosen(button.dataset[key]));
  };
}

on(
  "tool",
  choices(
    "tool",
    (tool) => tool === state.tool,
    (tool) => set({ tool }),
  ),
);
on(
  "mode",
  choices(
    "mode",
    (mode) => mode === state.mode,
    (mode) => set({ mode }),
  ),
);
on(
  "scene",
  choices(
    "layer",
    (name) => name === state.scene.name,
    (name) => show(name, ["u", "hits"].includes(name) ? state.scene.epoch : LAST),
  ),
);
on("tool", () => {
  $("hint").textContent = HINTS[state.tool];
});
for (const button of all("[data-layer]")) button.hidden = !has(button.dataset.layer);

$("plane").append(...facts.planes.map(({ title }, i) => new Option(title, i)));
$("plane").hidden = !facts.planes.length;
$("plane").onchange = ({ target }) => show(target.value ? +target.value : "u");

function stepPlane(step) {
  const from = Number.isInteger(state.scene.name) ? state.scene.name : step > 0 ? -1 : 0;
  if (facts.planes.length) show(grid.modulo(from + step, facts.planes.length));
}

const showEpoch = (epoch) =>
  show(state.scene.name === "hits" ? "hits" : "u", Math.min(Math.max(epoch, 0), LAST));
let playing = null;

function play() {
  playing = playing
    ? clearInterval(playing)
    : setInterval(
        () => (state.scene.epoch < LAST ? showEpoch(state.scene.epoch + 1) : play()),
        500,
      );
  if (playing && state.scene.epoch === LAST) showEpoch(0);
  $("play").ariaPressed = String(!!playing);
}

$("epochs").hidden = !LAST;
Object.assign($("epoch"), { max: LAST, oninput: ({ target }) => showEpoch(+target.value) });
on("scene", () => {
  const { name, epoch } = state.scene;
  $("plane").value = Number.isInteger(name) ? name : "";
  $("plane").classList.toggle("chosen", Number.isInteger(name));
  $("epoch").value = epoch;
  $("epoch-title").textContent = facts.epochs[epoch]?.title ?? "Finished map";
});

// Each field of the Display form is named after the state that it sets.
$("display").palette.append(...Object.keys(facts.palettes).map((name) => new Option(name)));
for (const field of $("display").elements) {
  const property = { checkbox: "checked", range: "valueAsNumber" }[field.type] ?? "value";
  on(field.name, () => {
    field[property] = state[field.name];
  });
  field.oninput = () => set({ [field.name]: field[property] });
}
$("display").showNew.parentElement.hidden = !rows.added;
$("display").seam.parentElement.hidden = !grid.wraps;

on("selection mask labels", () => {
  const { rows: chosen, neurons } = selected();
  $("selection").hidden = !chosen.length && !neurons.length;
  $("selected").textContent =
    `${counted(chosen.length, "row")} · ${counted(neurons.length, "neuron")}`;
  const group = (label, ...options) => h("optgroup", { label }, ...options);
  $("assign").replaceChildren(
    new Option("Move to…", ""),
    group("Regions", classOptions("mask"), new Option("No region", "mask 0")),
    group(
      "Row classes",
      classOptions("labels"),
      new Option("New class", "labels"),
      new Option("No class", "labels 0"),
    ),
  );
});
$("assign").onchange = ({ target }) => {
  const [kind, number] = target.value.split(" ");
  assign(kind, number && +number);
};

Object.assign($("water"), { max: STEPS, oninput: ({ target }) => floodTo(+target.value) });
on("flood", () => {
  $("flood").hidden = !state.flood;
  if (!state.flood) return;
  $("water").value = state.flood.step;
  $("water-height").textContent = brief(state.flood.height(state.flood.step), 3);
});

on("history", () => {
  for (const way of ["undo", "redo"]) $(way).disabled = !state.history[way].length;
});

const root = document.documentElement;
const setTheme = (isDark) => root.classList.toggle("dark", isDark);
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);

const CLICKS = {
  undo,
  redo,
  fit,
  play,
  invert,
  clear,
  create: () => assign("mask"),
  closer: () => zoomBy(1.5),
  farther: () => zoomBy(1 / 1.5),
  theme: () => setTheme(!root.classList.contains("dark")),
  help: () => $("about").showModal(),
  notice: () => $("about").showModal(),
  fold: () => $("drawer").classList.toggle("folded"),
};
for (const [id, action] of Object.entries(CLICKS)) $(id).onclick = () => action();
$("search").onfocus = () => $("drawer").classList.remove("folded");
$("drawer").hidden = !rows.count;
$("grip").onpointerdown = (event) => $("grip").setPointerCapture(event.pointerId);
$("grip").onpointermove = ({ buttons, clientY }) => {
  if (buttons) $("drawer").style.height = `${innerHeight - clientY}px`;
};
for (const button of all("[popovertarget]")) {
  button.onclick = (event) => {
    if (button.popoverTargetElement.matches(":popover-open")) return;
    event.preventDefault();
    openAt(button.popoverTargetElement, button);
  };
}
// A control that was used with the mouse must not keep the keys for itself.
addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());

const KEYS = {
  ArrowLeft: () => panBy(80, 0),
  ArrowRight: () => panBy(-80, 0),
  ArrowUp: () => panBy(0, 80),
  ArrowDown: () => panBy(0, -80),
  Escape: () => (state.path.length ? set({ path: [] }) : clear()),
  Enter: (event) => finishPath(modeOf(event)),
  Backspace: dropCorner,
  " ": () => {}, // held to pan
  "[": () => state.flood && floodTo(state.flood.step - 5),
  "]": () => state.flood && floodTo(state.flood.step + 5),
  ",": () => stepPlane(-1),
  ".": () => stepPlane(1),
  "<": () => LAST && showEpoch(state.scene.epoch - 1),
  ">": () => LAST && showEpoch(state.scene.epoch + 1),
  b: () => set({ dots: state.dots ? 0 : 1 }),
  c: () => set({ contours: state.contours ? 0 : 14 }),
  "/": () => $("search").focus(),
};
const WITH_CONTROL = { z: (event) => (event.shiftKey ? redo() : undo()), y: redo, s: saveRegions };

addEventListener("keydown", (event) => {
  const { target, altKey, ctrlKey, metaKey } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const isTyping = target.matches("input:not([type]), [type=search], select");
  const isOwnKey =
    (target.matches("[type=range]") && key.startsWith("Arrow")) ||
    ([" ", "Enter"].includes(key) &&
      target.matches("button, input, summary") &&
      !state.path.length &&
      !$("ink").matches(":hover"));
  if (isTyping || isOwnKey || document.querySelector("dialog[open], :popover-open")) return;
  const button = all("[data-key]").find(
    (each) => each.dataset.key.includes(key) && each.offsetParent,
  );
  const isCommand = (ctrlKey || metaKey) && !altKey && key !== "Enter";
  const action = isCommand ? WITH_CONTROL[key] : (KEYS[key] ?? (button && (() => button.click())));
  if (!action || (altKey && key.startsWith("Arrow"))) return;
  event.preventDefault();
  action(event);
});

document.title = facts.title ?? stem;
$("title").textContent = document.title;
$("subtitle").textContent = facts.summary;
$("settings").append(
  ...facts.settings.flatMap(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]),
);
$("notes").append(...facts.notes.map((note) => h("p", {}, note)));
Object.assign($("notice"), {
  hidden: !facts.notes.length,
  textContent: `${counted(facts.notes.length, "note")} on this page's data`,
  title: facts.notes.join("\n"),
});
