// The controls for what the map shows: layers, epochs and the Display menu.

import { $, buttonGroup } from "./dom.js";
import * as grid from "./grid.js";
import { has, LAST, show } from "./layers.js";
import { MAIN, on, set, state } from "./state.js";
import { facts } from "./unpack.js";

const FRAME = 500; // milliseconds that an epoch is played

const inSnapshots = (name) => name === "u" || name === "hits";
const showLayer = (name) => show(name, inSnapshots(name) ? state.scene.epoch : LAST);
const markLayer = buttonGroup("layer", showLayer);
for (const button of document.querySelectorAll("[data-layer]")) {
  button.hidden = !has(button.dataset.layer);
}

$("plane").append(...facts.planes.map(({ title }, i) => new Option(title, i)));
$("plane").hidden = !facts.planes.length;
$("plane").onchange = ({ target }) => show(target.value ? +target.value : "u");

export function stepPlane(step) {
  const from = Number.isInteger(state.scene.name) ? state.scene.name : Math.min(-step, 0);
  if (facts.planes.length) show(grid.modulo(from + step, facts.planes.length));
}

export function showEpoch(epoch) {
  const { name } = state.scene;
  if (epoch >= 0 && epoch <= LAST) show(inSnapshots(name) ? name : "u", epoch);
}

let player = null;

function stop() {
  clearInterval(player);
  player = null;
  $("play").ariaPressed = "false";
}

function play() {
  if (state.scene.epoch === LAST) showEpoch(0);
  const advance = () => (state.scene.epoch < LAST ? showEpoch(state.scene.epoch + 1) : stop());
  player = setInterval(advance, FRAME);
  $("play").ariaPressed = "true";
}

$("epochs").hidden = !LAST;
$("play").onclick = () => (player ? stop() : play());
$("epoch").max = LAST;
$("epoch").oninput = ({ target }) => showEpoch(+target.value);

on("scene", () => {
  const { name, epoch } = state.scene;
  markLayer(name);
  $("plane").value = Number.isInteger(name) ? name : "";
  $("plane").classList.toggle("chosen", Number.isInteger(name));
  $("epoch").value = epoch;
  $("epoch-title").textContent = facts.epochs[epoch]?.title ?? "Finished map";
});

// Each field of the form is named after the state that it sets.
const form = $("display");
form.palette.append(...Object.keys(facts.palettes).map((name) => new Option(name)));
const colourings =
  MAIN === "bins" ? { bins: "bin", labels: "file" } : { labels: "class", mask: "region" };
form.colourBy.append(...Object.entries(colourings).map(([kind, name]) => new Option(name, kind)));
form.colourBy.parentElement.hidden = MAIN === "bins" && !state.labels.styles.size;
for (const field of form.elements) {
  const property = { checkbox: "checked", range: "valueAsNumber" }[field.type] ?? "value";
  on(field.name, () => {
    field[property] = state[field.name];
  });
  field.oninput = () => set({ [field.name]: field[property] });
}
form.fill.parentElement.hidden = MAIN === "bins";
form.seam.parentElement.hidden = !grid.wraps;
