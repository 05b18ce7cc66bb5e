// Keeping edits: in the browser's storage at once, and by asking before the page is left.

import { $, tell } from "./dom.js";
import { edit, on, state } from "./state.js";
import { facts } from "./unpack.js";

/** As value, length, value, length and so on. */
function runs(values) {
  const found = [];
  for (const value of values) {
    if (found.at(-2) === value) found[found.length - 1]++;
    else found.push(value, 1);
  }
  return found;
}

function fromRuns(found, like) {
  const values = like.slice();
  for (let i = 0, at = 0; i < found.length; at += found[i + 1], i += 2) {
    values.fill(found[i], at, at + found[i + 1]);
  }
  return values;
}

const SCHEME = {
  store: ({ values, styles }) => [runs(values), [...styles]],
  restore: ([values, styles], like) => ({
    values: fromRuns(values, like.values),
    styles: new Map(styles),
  }),
};
const PARTS = {
  mask: SCHEME,
  labels: SCHEME,
  names: { store: (names) => [...names], restore: (names) => new Map(names) },
  selection: {
    store: ({ area, rows }) => [runs(area), runs(rows)],
    restore: ([area, rows], like) => ({
      area: fromRuns(area, like.area),
      rows: fromRuns(rows, like.rows),
    }),
  },
};
const EDITS = { mask: "regions", labels: "row classes", names: "names" };

const original = { ...state };
const stored = { ...state };
// A key stands for the map or rows and what the edits started from, so other pages leave them be.
const keyOf = (part) => `esom ${part} ${facts.ids[part]}`;

/** Take over what an earlier visit or another tab left, as a step that can be undone. */
function recall(parts) {
  const found = {};
  for (const part of parts) {
    const text = localStorage.getItem(keyOf(part));
    const value = text ? PARTS[part].restore(JSON.parse(text), original[part]) : original[part];
    if (value !== state[part]) found[part] = value;
  }
  if (!Object.keys(found).length) return [];
  Object.assign(stored, found);
  edit(found);
  return Object.keys(found).flatMap((part) => EDITS[part] ?? []);
}

function remember() {
  for (const [part, { store }] of Object.entries(PARTS)) {
    if (state[part] === stored[part]) continue;
    try {
      if (state[part] === original[part]) localStorage.removeItem(keyOf(part));
      else localStorage.setItem(keyOf(part), JSON.stringify(store(state[part])));
      stored[part] = state[part];
    } catch {
      if (part in EDITS)
        tell("This browser cannot keep your edits. Download them before you leave.", true);
    }
  }
}

const unsaved = () =>
  Object.keys(EDITS).filter(
    (part) => ![original[part], state.downloaded[part]].includes(state[part]),
  );

try {
  const found = recall(Object.keys(PARTS));
  if (found.length)
    tell(`Your edits to the ${found.join(" and ")} are back. Undo returns to the file's.`);
} catch {
  tell("This browser keeps no edits for this page. Download them before you leave.");
}

addEventListener("storage", ({ key, newValue }) => {
  if (newValue) recall(Object.keys(EDITS).filter((part) => key === keyOf(part)));
});
// The storage of a private window goes with it, so only a download counts as safe.
addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());

on("mask labels names selection", remember);
on("mask labels names downloaded", () => {
  const parts = unsaved().map((part) => EDITS[part]);
  Object.assign($("unsaved"), {
    hidden: !parts.length,
    textContent: `Not downloaded: ${parts.join(", ")}`,
  });
});
