// The data's rows and then the new rows, as one list. On a page of bins the rows are contigs.

import { facts, unpack } from "./unpack.js";

export const sets = [];
for (const set of facts.sets) {
  const [keys, ids, names, values, sample] = await Promise.all([
    unpack(set.keys),
    set.ids && unpack(set.ids),
    Promise.all(set.names.map(unpack)),
    Promise.all(set.columns.map((column) => unpack(column.values))),
    set.sample && unpack(set.sample),
  ]);
  // Where each row's values are; -1 if the page holds only a sample of them.
  const slots = new Int32Array(keys.length).map((_, row) => (sample ? -1 : row));
  sample?.forEach((row, slot) => {
    slots[row] = slot;
  });
  const columns = set.columns.map((column, i) => ({ ...column, values: values[i] }));
  const start = sets.length ? sets[0].keys.length : 0;
  sets.push({ ...set, keys, ids, names, slots, columns, start });
}

export const [data, added] = sets;
export const dataCount = data.keys.length;
export const count = dataCount + (added?.keys.length ?? 0);
export const all = new Int32Array(count).map((_, row) => row);
export const titles = [...new Set(sets.flatMap((set) => set.columns.map(({ title }) => title)))];

export const noun = facts.bins ? "contig" : "row";

/** The row of each dot, in order. A row is one dot, but a contig has one for each window. */
export const owners = facts.owners ? await unpack(facts.owners) : all;
const firstDots = new Int32Array(count + 1);
for (const row of owners) firstDots[row + 1]++;
for (const row of all) firstDots[row + 1] += firstDots[row];
export const dotsOf = (row, neurons) => neurons.subarray(firstDots[row], firstDots[row + 1]);

export const isNew = (row) => row >= dataCount;
export const key = (row) => (isNew(row) ? added.keys[row - dataCount] : data.keys[row]);

/** A field of the .names as it was given; field 0 is the name. */
export function given(row, field = 0) {
  return (isNew(row) ? added.names[field]?.[row - dataCount] : data.names[field][row]) ?? "";
}

/** A function from a row to its value, which is undefined where the page holds none. */
export function column(title) {
  const [own, others] = sets.map((set) => set.columns.find((c) => c.title === title)?.values);
  return (row) => (isNew(row) ? others?.[added.slots[row - dataCount]] : own?.[data.slots[row]]);
}

/** The fewest digits that give a value of this array back. */
export function spelled(value, array) {
  if (array instanceof Float32Array) {
    for (let digits = 1; digits < 10; digits++) {
      const short = +value.toPrecision(digits);
      if (Math.fround(short) === value) return String(short);
    }
  }
  return String(value);
}
