// The kinds of classes: "mask" gives one to each neuron, "labels" and "bins" to each row.

import { bestmatches } from "./layers.js";
import * as rows from "./rows.js";
import { ofRows, select, selected } from "./selection.js";
import { edit, KINDS, NOTHING, set, state } from "./state.js";
import { facts } from "./unpack.js";

const NONE = {
  mask: { name: "No region", colour: "#2b2f36" },
  labels: { name: "Class 0", colour: facts.unclassed },
  bins: { name: "unbinned", colour: facts.unclassed },
};
const PREFIXES = { mask: "Region ", labels: "Class ", bins: "bin_" };
const COUNTED = new RegExp(`^${facts.countedNames}$`); // names that say nothing of a class

export const styleOf = (kind, number) => state[kind].styles.get(number) ?? NONE[kind];
export const numbersOf = (kind) => [...state[kind].styles.keys()].sort((a, b) => a - b);
const coloursOf = (styles) => [...styles.values()].map(({ colour }) => colour);

/** A function from a row to its class. */
export function classifier(kind, { values } = state[kind]) {
  return kind === "mask" ? (row) => values[bestmatches[row]] ?? 0 : (row) => values[row] ?? 0;
}

/** With the first colour that no class of any kind has yet, while there is one. */
export function newStyle(styles, number, name) {
  const used = new Set([styles, ...KINDS.map((kind) => state[kind].styles)].flatMap(coloursOf));
  const colours = facts.classColours;
  const spare = colours.find((each) => !used.has(each));
  return { name, colour: spare ?? colours.at(number % colours.length) };
}

/** For each region: the class of its name, or of over half of its classed rows; and its claim. */
function mainClasses(mask) {
  const classed = rows.all.filter((row) => state.labels.values[row]);
  const found = new Map();
  for (const [region, members] of Map.groupBy(classed, classifier("mask", mask))) {
    for (const [label, count] of tally("labels", members))
      if (2 * count > members.length) found.set(region, { label, count });
  }
  const named = new Map([...state.labels.styles].map(([label, { name }]) => [name, label]));
  for (const [region, { name }] of mask.styles) {
    if (named.get(name) && !COUNTED.test(name))
      found.set(region, { label: named.get(name), count: rows.count + 1 });
  }
  return found;
}

/**
 * These regions take the colour of their main class, or one that no class has. A colour of the
 * user's own stays. The rule is that of `region_colours` in pictures/classes.py.
 */
function matched(mask, numbers = [...mask.styles.keys()]) {
  const labels = new Map([...state.labels.styles].filter(([number]) => number));
  if (!labels.size) return mask;
  const [styles, mains] = [new Map(mask.styles), mainClasses(mask)];
  const ofClasses = new Set(coloursOf(labels));
  const stock = new Set([...ofClasses, ...facts.classColours]);
  const open = numbers.filter((number) => number && stock.has(styles.get(number).colour));
  const taken = new Set(coloursOf(new Map([...styles].filter(([n]) => !open.includes(n)))));
  const given = new Set(coloursOf(styles));
  const spare = facts.classColours.filter((each) => !ofClasses.has(each) && !given.has(each));
  const size = (number) => mains.get(number)?.count ?? 0;
  for (const number of open.sort((a, b) => size(b) - size(a) || a - b)) {
    const { name, colour: own } = styles.get(number);
    const main = labels.get(mains.get(number)?.label);
    const choices = [main?.colour, !ofClasses.has(own) && own, ...spare];
    const colour = choices.find((each) => each && !taken.has(each)) ?? own;
    taken.add(colour);
    styles.set(number, { name, colour });
  }
  return { ...mask, styles };
}

set({ mask: matched(state.mask) });

/** Put the selection into a class: a new one without a number, and none with 0. */
export function assign(kind, chosen) {
  const styles = new Map(state[kind].styles);
  const number = chosen ?? [...styles.keys()].reduce((a, b) => Math.max(a, b), 0) + 1;
  if (chosen === undefined) styles.set(number, newStyle(styles, number, PREFIXES[kind] + number));
  const values = state[kind].values.slice();
  for (const at of kind === "mask" ? selected().neurons : selected().rows) values[at] = number;
  const isNewRegion = kind === "mask" && chosen === undefined;
  const scheme = isNewRegion ? matched({ values, styles }, [number]) : { values, styles };
  edit({ [kind]: scheme, selection: NOTHING });
}

/** Merging into 0 deletes a class. */
export function merge(kind, from, into) {
  const styles = new Map(state[kind].styles);
  styles.delete(from);
  const values = state[kind].values.map((number) => (number === from ? into : number));
  edit({ [kind]: { values, styles } });
  hide(kind, from, false);
}

export function restyle(kind, number, changes) {
  const styles = new Map(state[kind].styles).set(number, { ...styleOf(kind, number), ...changes });
  edit({ [kind]: { ...state[kind], styles } });
}

/** A class as a selection. New rows lie in regions, but have no other class. */
export function ofClass(kind, number) {
  const classOf = classifier(kind);
  const members = rows.all.filter((row) => classOf(row) === number);
  if (kind !== "mask") return ofRows(members.filter((row) => !rows.isNew(row)));
  return ofRows(
    members,
    Uint8Array.from(state.mask.values, (each) => each === number),
  );
}

/** What is hidden leaves the selection. */
export function hide(kind, number, hiding) {
  const numbers = new Set(state.hidden[kind]);
  numbers[hiding ? "add" : "delete"](number);
  set({ hidden: { ...state.hidden, [kind]: numbers } });
  if (hiding && state.selection !== NOTHING) select(ofClass(kind, number), "subtract");
}

export function replaceMask(mask) {
  edit({ mask: matched(mask) });
  set({ hidden: { ...state.hidden, mask: new Set() } });
}

/** The number of these rows in each class, new rows aside. */
export function tally(kind, among) {
  const [counts, classOf] = [new Map(), classifier(kind)];
  for (const row of among) {
    if (!rows.isNew(row)) counts.set(classOf(row), (counts.get(classOf(row)) ?? 0) + 1);
  }
  return counts;
}
