// Keeping edits: in the browser's storage at once, and by asking before the page is left.
//
// A page is often made anew from its own download. So a stored edit knows each state that it
// started from or that was downloaded, and comes back only on a page that holds one of those.

import "./classes.js"; // which gives the regions their colours
import { $, tell } from "./dom.js";
import * as rows from "./rows.js";
import { edit, MAIN, on, set, state } from "./state.js";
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

const renamed = new Set(); // also the rows whose new name was taken back
const nameIn = (names, row) => names.get(row) ?? rows.given(row);

// `content` is what a download carries into the next page.
const SCHEME = {
  content: ({ values }) => runs(values),
  store: ({ values, styles }) => [runs(values), [...styles]],
  restore: ([values, styles], like) => ({
    values: fromRuns(values, like.values),
    styles: new Map(styles),
  }),
};
const NAMES = {
  content: (names) => Array.from(rows.all, (row) => nameIn(names, row).trim()),
  store: (names) => {
    for (const row of names.keys()) renamed.add(row);
    return [...renamed].map((row) => [row, nameIn(names, row)]);
  },
  restore: (names) => new Map(names),
};
const SELECTION = {
  content: () => [],
  store: ({ area, rows }) => [runs(area), runs(rows)],
  restore: ([area, rows], like) => ({
    area: fromRuns(area, like.area),
    rows: fromRuns(rows, like.rows),
  }),
};
const PARTS = { mask: SCHEME, labels: SCHEME, bins: SCHEME, names: NAMES, selection: SELECTION };
const EDITS =
  MAIN === "bins" ? { bins: "bins" } : { mask: "regions", labels: "row classes", names: "names" };
const KEPT = [...Object.keys(EDITS), "selection"];

const BUILT = document.lastModified; // the file's time, to the second
const original = { ...state };
const stored = Object.fromEntries(KEPT.map((part) => [part, [state[part], undefined]]));
const ancestors = {};
const offered = {};

const keyOf = (part) => `esom ${part} ${facts.ids[part]} ${location.pathname}`;
const worded = (parts) => parts.flatMap((part) => EDITS[part] ?? []).join(" and ");

/** FNV-1a. */
function digest(part, value) {
  let hash = 0x811c9dc5;
  for (const letter of JSON.stringify(PARTS[part].content(value)))
    hash = Math.imul(hash ^ letter.codePointAt(0), 0x01000193);
  return hash;
}

function ancestorsOf(part) {
  ancestors[part] ??= new Set([digest(part, original[part])]);
  return ancestors[part];
}

/** What an earlier visit or another tab left, if it goes on from this page. Else it is offered. */
function recall(part) {
  const record = JSON.parse(localStorage.getItem(keyOf(part)));
  if (!record) return null;
  const { store, restore } = PARTS[part];
  const value = restore(record.value, original[part]);
  // A page that was made after the download is the last word, whether it holds those edits or not.
  const isPast =
    record.built !== BUILT && Date.parse(BUILT) + 1000 > (record.downloaded ?? Infinity);
  if (isPast && digest(part, value) === digest(part, original[part])) {
    localStorage.removeItem(keyOf(part));
    return null;
  }
  if (JSON.stringify(store(value)) === JSON.stringify(store(state[part]))) return null;
  if (isPast || !record.ancestors.some((each) => ancestorsOf(part).has(each))) {
    offered[part] = value;
    return null;
  }
  for (const each of record.ancestors) ancestorsOf(part).add(each);
  if (record.downloaded) set({ downloaded: { ...state.downloaded, [part]: value } });
  stored[part] = [value, state.downloaded[part]];
  return value;
}

function remember(part) {
  const [value, download] = [state[part], state.downloaded[part]];
  if (value === stored[part][0] && download === stored[part][1]) return;
  if (download && download !== stored[part][1]) ancestorsOf(part).add(digest(part, download));
  const record = {
    value: PARTS[part].store(value),
    ancestors: [...ancestorsOf(part)],
    built: BUILT,
    downloaded: value === download ? Date.now() : undefined,
  };
  try {
    if (value === original[part] && !download) localStorage.removeItem(keyOf(part));
    else localStorage.setItem(keyOf(part), JSON.stringify(record));
    stored[part] = [value, download];
  } catch {
    if (part in EDITS)
      tell("This browser cannot keep your edits. Download them before you leave.", true);
  }
}

const differing = (from) => Object.keys(EDITS).filter((part) => state[part] !== from(part));
const unsaved = () => differing((part) => state.downloaded[part] ?? original[part]);
const edited = () => differing((part) => original[part]);

// What comes back is where this visit starts, so Undo cannot drop it.
try {
  for (const part of KEPT) set({ [part]: recall(part) ?? original[part] });
  if (edited().length) tell(`Your edits to the ${worded(edited())} are back.`);
  const left = worded(Object.keys(offered));
  if (left) tell(`This page was made anew, without your earlier edits to the ${left}.`);
} catch {
  tell("This browser keeps no edits for this page. Download them before you leave.");
}

$("restore").hidden = !Object.keys(offered).length;
$("restore").onclick = () => {
  edit(offered);
  $("restore").hidden = true;
};
$("revert").onclick = () => {
  edit(Object.fromEntries(edited().map((part) => [part, original[part]])));
  tell("The page is as its file has it. Undo brings your edits back.");
};

addEventListener("storage", ({ key }) => {
  const part = Object.keys(EDITS).find((each) => key === keyOf(each));
  const value = part && recall(part);
  if (value) edit({ [part]: value });
});
// The storage of a private window goes with it, so only a download counts as safe.
addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());

on(`${KEPT.join(" ")} downloaded`, () => {
  for (const part of KEPT) remember(part);
  $("revert").disabled = !edited().length;
  const text = unsaved().length ? `Not downloaded: ${worded(unsaved())}` : "";
  Object.assign($("unsaved"), { textContent: text, title: text });
});
