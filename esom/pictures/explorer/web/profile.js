// How the selected rows differ from all rows, column by column.

import { $, brief, counted, h, whole } from "./dom.js";
import { show } from "./layers.js";
import * as rows from "./rows.js";
import { selected } from "./selection.js";
import { on } from "./state.js";
import { facts } from "./unpack.js";

const FIRST = 12;
let listed = FIRST;
let pending;

/** The selection's mean and deviation, and how far that mean is off in deviations of all rows. */
function compare(base, chosen) {
  const valueAt = rows.column(base.title);
  let [count, sum, squares] = [0, 0, 0];
  for (const row of chosen) {
    const value = valueAt(row);
    if (value === undefined || value === "" || Number.isNaN(value)) continue;
    const off = Number(base.level === null ? value : value === base.level) - base.mean;
    count++;
    sum += off;
    squares += off * off;
  }
  const off = sum / count;
  const sd = Math.sqrt(Math.max(squares / count - off * off, 0));
  return { base, mean: base.mean + off, z: off / (base.sd || 1), spread: sd / (base.sd || 1) };
}

/** To about a hundredth of the deviation, so that a z-score's mean reads 0. */
function rounded(value, sd) {
  const unit = 10 ** Math.floor(Math.log10(sd / 50 || Math.abs(value) / 1e3 || 1));
  return brief(Math.round(value / unit) * unit);
}

function bar({ base, mean, z, spread }, limit) {
  const title = base.level === null ? base.title : `${base.title}=${base.level}`;
  const text = (value) =>
    base.level === null ? rounded(value, base.sd) : `${Math.round(100 * value)}%`;
  const percent = (at) => 50 + 50 * Math.min(Math.max(at / limit, -1), 1);
  const stretch = (className, from, to) =>
    h("i", { className, style: `left: ${percent(from)}%; right: ${100 - percent(to)}%` });
  const plane = facts.planes.findIndex((each) => each.title === title);
  return h(
    "button",
    {
      title: `${title}: ${z.toFixed(2)} standard deviations from the mean of all ${rows.noun}s`,
      onclick: () => plane >= 0 && show(plane),
    },
    h("span", { className: "name" }, title),
    h(
      "span",
      { className: "track" },
      z < 0 ? stretch("low", z, 0) : stretch("high", 0, z),
      stretch("spread", z - spread, z + spread),
    ),
    h("b", {}, text(mean)),
    h("span", {}, text(base.mean)),
  );
}

function draw() {
  const chosen = selected().rows;
  const found = facts.baseline
    .map((base) => compare(base, chosen))
    .filter(({ z }) => Number.isFinite(z));
  found.sort((a, b) => Math.abs(b.z) - Math.abs(a.z));
  $("profile-panel").classList.toggle("empty", !found.length);
  const limit = Math.max(Math.ceil(Math.abs(found[0]?.z ?? 0)), 2);
  const known = chosen.filter((row) => rows.isNew(row) || rows.data.slots[row] >= 0).length;
  $("profile-count").textContent = found.length
    ? `${known < chosen.length ? `sample of ${whole(known)} in ` : ""}${counted(chosen.length, rows.noun)}`
    : "";
  $("profile-scale").textContent = `±${limit} sd`;
  const more = () => {
    listed = listed === FIRST ? Infinity : FIRST;
    draw();
  };
  $("profile").replaceChildren(...found.slice(0, listed).map((each) => bar(each, limit)));
  Object.assign($("profile-more"), {
    hidden: found.length <= FIRST,
    textContent: listed === FIRST ? `Show all ${found.length}` : "Show fewer",
    onclick: more,
  });
}

$("profile-panel").hidden = !facts.baseline.length;
on("selection", () => {
  clearTimeout(pending);
  pending = setTimeout(draw, 80); // not at every step of a rising flood
});
