// What the colours mean: the colour bar, and the lines that tell a newcomer how to read the map.

import { $, brief, shortener } from "./dom.js";
import * as grid from "./grid.js";
import { isTinted, look } from "./ground.js";
import * as rows from "./rows.js";
import { on, state } from "./state.js";
import { facts } from "./unpack.js";

const RIDGES = "A valley is a cluster. A ridge is a border: the higher, the more its sides differ.";
const MEANINGS = {
  u: RIDGES,
  ustar: RIDGES,
  p: "A peak is a cluster: there the data is dense.",
  hits: "A cell's colour counts the dots on it.",
};
const COMPONENT = "The colour is this column's typical value at each place.";

const short = shortener(
  facts.planes.map(({ title }) => title),
  28,
);

/** So many values at even distances along the bar, in the table's own units. */
export function barValues(count) {
  const {
    range: [low, high],
    raw,
  } = state.scene;
  const at = (nth) => raw(low + ((high - low) * nth) / (count - 1));
  const values = Array.from({ length: count }, (_, nth) => at(nth));
  const inDigits = (digits) => values.map((value) => brief(value, digits));
  return [3, 5, 8, 12].map(inDigits).find((texts) => new Set(texts).size === count) ?? inDigits(3);
}

export function barTitle() {
  const { title, transform } = state.scene;
  return short(title) + (transform ? ` (${transform} scale)` : "");
}

on("scene palette mask hidden fill", () => {
  const { colours } = look();
  $("bar").width = colours.length;
  const image = new ImageData(new Uint8ClampedArray(colours.buffer), colours.length);
  $("bar").getContext("2d").putImageData(image, 0, 0);
  Object.assign($("bar-title"), { textContent: barTitle(), title: state.scene.title });
  [$("bar-low").textContent, $("bar-high").textContent] = barValues(2);
  const shade = isTinted() && !state.palette ? " Under regions, high is dark." : "";
  $("about-ground").textContent = (MEANINGS[state.scene.name] ?? COMPONENT) + shade;
});

$("about-dots").hidden = !rows.dataCount;
$("about-new").hidden = !rows.added;
$("about-seam").hidden = !grid.wraps;
