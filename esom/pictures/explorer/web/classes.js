// The two kinds of classes: "mask" gives one to each neuron, "labels" to each row.

import { bestmatches } from "./layers.js";
import * as rows from "./rows.js";
import { selected } from "./selection.js";
import { edit, NOTHING, set, state } from "./state.js";
import { facts } from "./unpack.js";

const NONE = {
  mask: { name: "No region", colour: "#2b2f36" },
  labels: { name: "Class 0", colour: facts.unclassed },
};

export const styleOf = (kind, number) => state[kind].styles.get(number) ?? NONE[kind];

/** A function from a row to its class. */
export function classifier(kind) {
  const { values } = state[kind];
  return kind === "mask" ? (row) => values[bestmatches[row]] ?? 0 : (row) => values[row] ?? 0;
}

/** With the first colour that no class has yet, while there is one. */
export function newStyle(styles, number, name) {
  const used = new Set([...styles.values()].map(({ colour }) => colour));
  const colours = facts.classColours;
  const spare = colours.find((each) => !used.has(each));
  return { name, colour: spare ?? colours.at(number % colours.length) };
}

/** Put the selection into a class: a new one without a number, and none with 0. */
export function assign(kind, chosen) {
  const styles = new Map(state[kind].styles);
  const number = chosen ?? [...styles.keys()].reduce((a, b) => Math.max(a, b), 0) + 1;
  if (chosen === undefined) {
    styles.set(
      number,
      newStyle(styles, number, `${kind === "mask" ? "Region" : "Class"} ${number}`),
    );
  }
  const values = state[kind].values.slice();
  for (const at of kind === "mask" ? selected().neurons : selected().rows) values[at] = number;
  edit({ [kind]: { values, styles }, selection: NOTHING });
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

export function hide(kind, number, hiding) {
  const numbers = new Set(state.hidden[kind]);
  numbers[hiding ? "add" : "delete"](number);
  set({ hidden: { ...state.hidden, [kind]: numbers } });
}

export function replaceMask(mask) {
  edit({ mask });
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
