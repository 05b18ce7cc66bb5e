// What surrounds the map: the heading, menus, undo, zoom, theme, help and the table's drawer.

import { fit, zoomBy } from "./camera.js";
import { $, counted, h, openAt } from "./dom.js";
import { stem } from "./downloads.js";
import * as rows from "./rows.js";
import { on, redo, state, undo } from "./state.js";
import { facts } from "./unpack.js";

const theme = document.documentElement.classList;
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => theme.toggle("dark", dark.matches);
dark.onchange();

const CLICKS = {
  undo,
  redo,
  fit,
  closer: () => zoomBy(1.5),
  farther: () => zoomBy(1 / 1.5),
  theme: () => theme.toggle("dark"),
  help: () => $("about").showModal(),
  notice: () => $("about").showModal(),
  fold: () => $("drawer").classList.toggle("folded"),
};
for (const [id, action] of Object.entries(CLICKS)) $(id).onclick = action;

on("history", () => {
  for (const way of ["undo", "redo"]) $(way).disabled = !state.history[way].length;
});

for (const button of document.querySelectorAll("[popovertarget]")) {
  button.onclick = (event) => {
    if (button.popoverTargetElement.matches(":popover-open")) return;
    event.preventDefault();
    openAt(button.popoverTargetElement, button);
    if (button.popoverTargetElement.matches(".menu")) button.popoverTargetElement.focus();
  };
}

// In a menu the arrows only move; Enter or a click chooses.
for (const menu of document.querySelectorAll(".menu")) {
  menu.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target.matches("select")) return;
    event.preventDefault();
    const buttons = [...menu.querySelectorAll("button:enabled")].filter((b) => b.offsetParent);
    const from = buttons.indexOf(document.activeElement);
    buttons.at((Math.max(from, Math.min(-step, 0)) + step) % buttons.length)?.focus();
  };
}

// Each kind of page has its own words and controls.
const foreign = facts.bins ? "[data-for=rows]" : "[data-for=bins]";
for (const element of document.querySelectorAll(foreign)) element.classList.add("foreign");

$("drawer").hidden = !rows.count;
$("search").onfocus = () => $("drawer").classList.remove("folded");
$("grip").onpointerdown = ({ pointerId }) => $("grip").setPointerCapture(pointerId);
$("grip").onpointermove = ({ pointerId, clientY }) => {
  if ($("grip").hasPointerCapture(pointerId))
    $("drawer").style.height = `${innerHeight - clientY}px`;
};

document.title = facts.title ?? stem;
$("title").textContent = document.title;
$("subtitle").textContent = facts.summary;
for (const [term, value] of facts.settings)
  $("settings").append(h("dt", {}, term), h("dd", {}, value));
$("notes").append(...facts.notes.map((note) => h("p", {}, note)));
Object.assign($("notice"), {
  hidden: !facts.notes.length,
  textContent: `${counted(facts.notes.length, "note")} on the data`,
  title: facts.notes.join("\n"),
});
