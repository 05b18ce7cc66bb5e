// The keyboard. A key that is not listed here presses the button that has it in data-key.

import { panBy } from "./camera.js";
import { showEpoch, stepPlane } from "./display.js";
import { $ } from "./dom.js";
import { saveMain } from "./downloads.js";
import { dropCorner, finishPath } from "./pointer.js";
import { clearSearch } from "./search.js";
import { clear, floodTo, modeOf } from "./selection.js";
import { redo, set, state, undo } from "./state.js";

const USUAL = { ...state };
const toggle = (key) => () => set({ [key]: state[key] ? 0 : USUAL[key] });
const raise = (steps) => () => state.flood && floodTo(state.flood.step + steps);

const PLAIN = {
  ArrowLeft: () => panBy(80, 0),
  ArrowRight: () => panBy(-80, 0),
  ArrowUp: () => panBy(0, 80),
  ArrowDown: () => panBy(0, -80),
  Escape: () => {
    if (state.path.length) return set({ path: [] });
    clearSearch();
    clear();
  },
  Enter: (event) => finishPath(modeOf(event)),
  Backspace: dropCorner,
  " ": () => {}, // held to pan
  "[": raise(-5),
  "]": raise(5),
  ",": () => stepPlane(-1),
  ".": () => stepPlane(1),
  "<": () => showEpoch(state.scene.epoch - 1),
  ">": () => showEpoch(state.scene.epoch + 1),
  b: toggle("dots"),
  c: toggle("contours"),
  "/": () => {
    $("search").focus();
    $("search").select();
  },
};
const WITH_CONTROL = {
  z: (event) => (event.shiftKey ? redo() : undo()),
  y: redo,
  s: saveMain,
  Enter: PLAIN.Enter,
};

/** Whether the focused control has its own use for this key. */
function isTaken(target, key) {
  if (target.matches("input:not([type]), [type=search]")) return true;
  if (key.startsWith("Arrow")) return target.matches("[type=range], select");
  const isOnMap = state.path.length || $("ink").matches(":hover");
  return (key === " " || key === "Enter") && target !== document.body && !isOnMap;
}

function press(key) {
  const buttons = [...document.querySelectorAll("[data-key]")];
  const button = buttons.find((each) => each.dataset.key.includes(key) && each.offsetParent);
  return button && (() => button.click());
}

addEventListener("keydown", (event) => {
  const { target, altKey, ctrlKey, metaKey } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.defaultPrevented || isTaken(target, key)) return;
  if (document.querySelector("dialog[open], :popover-open")) return;
  if (altKey && key.startsWith("Arrow")) return; // the browser's way back
  // Some keyboards need AltGr, which counts as Ctrl and Alt, for a bracket.
  const action = (ctrlKey || metaKey) && !altKey ? WITH_CONTROL[key] : (PLAIN[key] ?? press(key));
  if (!action) return;
  event.preventDefault();
  action(event);
});
