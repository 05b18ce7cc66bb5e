// Choosing what the map shows: a layer at an epoch.

import * as grid from "./grid.js";
import { dataCount, isNew, owners } from "./rows.js";
import { set } from "./state.js";
import { facts, unpack } from "./unpack.js";

export const LAST = facts.epochs.length;
export const bestmatches = await unpack(facts.neurons);

export const has = (name) => (name === "hits" ? dataCount > 0 : name in facts.layers);

let wanted = null;

/** A layer is "u", "p", "ustar", "hits" or the number of a component. Snapshots have U and hits. */
export async function show(name, epoch = LAST) {
  const request = Symbol();
  wanted = request;
  const snapshot = facts.epochs[epoch];
  const neurons = snapshot ? await unpack(snapshot.neurons) : bestmatches;
  const source = snapshot?.layer ?? facts.layers[name] ?? facts.planes[name];
  const layer = name === "hits" ? hits(neurons) : await unpackLayer(source);
  const [low, high] = layer.range;
  // Far beyond the palette's end a value's size no longer matters, and must not leak to others.
  const levels = new Float32Array(layer.values.length).map((_, neuron) =>
    Math.min(Math.max((layer.values[neuron] - low) / (high - low || 1), -0.5), 1.5),
  );
  const terrain = name in facts.layers;
  const scene = { ...layer, name, epoch, neurons, levels, terrain, raw: inverse(layer) };
  if (wanted === request) set({ scene, epoch });
}

/** Planes hold what the map saw of a column. This leads back to the table's own units. */
function inverse({ transform, cofactor }) {
  return { log: Math.exp, arcsinh: (value) => cofactor * Math.sinh(value) }[transform] ?? Number;
}

/** With a stride, one neuron stands for each block of that many rows and columns. */
async function unpackLayer(layer) {
  const [held, { stride = 1 }] = [await unpack(layer.values), layer];
  const values = new Float64Array(grid.size).map((_, neuron) => {
    const row = Math.floor(neuron / grid.columns / stride);
    return held[row * layer.values.width + Math.floor((neuron % grid.columns) / stride)];
  });
  return { ...layer, values, step: 1 / layer.values.scale };
}

function hits(neurons) {
  const values = new Float64Array(grid.size);
  for (const [dot, neuron] of neurons.entries())
    if (neuron >= 0 && !isNew(owners[dot])) values[neuron]++;
  const counts = values.filter(Boolean).sort();
  const most = counts[Math.floor(0.99 * counts.length)] ?? 1;
  const title = `${facts.bins ? "Windows" : "Rows"} on the neuron`;
  return { title, values, range: [0, most], palette: "blues" };
}

await show("u");
