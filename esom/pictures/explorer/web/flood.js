// Filling a valley with water. Heights are counted in steps, from 0 to STEPS.

import * as grid from "./grid.js";

export const STEPS = 500;
const MINOR = 0.2; // of the greatest spill: what holds less is a dip in rough ground
// But two lakes are two valleys, however little they hold, if they exceed these:
const PUDDLE = grid.size / 100; // neurons
const SHALLOW = 40; // steps of mean depth
const DEEP = 0.6; // the deeper one's mean depth, for the height of the pass

/** The neuron where water from this one comes to rest. */
export function bottom(neuron, heights) {
  for (let above = -1; above !== neuron; ) {
    above = neuron;
    for (let side = 0; side < grid.sides; side++) {
      const next = grid.across(above, side);
      if (heights[next] < heights[neuron]) neuron = next;
    }
  }
  return neuron;
}

/** For each neuron, the step at which water from the seed reaches it. */
export function spill(seed, heights) {
  const reached = new Int16Array(grid.size).fill(-1);
  const waiting = Array.from({ length: STEPS + 1 }, () => []);
  const wet = (neuron, water) => {
    if (neuron < 0 || reached[neuron] >= 0) return;
    reached[neuron] = Math.min(Math.max(Math.ceil(heights[neuron]), water), STEPS);
    waiting[reached[neuron]].push(neuron);
  };
  wet(seed, 0);
  waiting.forEach((neurons, water) => {
    for (const neuron of neurons) {
      for (let side = 0; side < grid.sides; side++) wet(grid.across(neuron, side), water);
    }
  });
  return reached;
}

/**
 * A first guess: the last step before the lake spills into another valley. A spill counts by the
 * water in the lesser of the two lakes that it joins, so a low pass between wide valleys is found.
 */
export function shore(reached, heights) {
  const [gained, depths] = [new Float64Array(STEPS + 1), new Float64Array(STEPS + 1)];
  reached.forEach((step, neuron) => {
    gained[step]++;
    depths[step] += step - heights[neuron];
  });
  const spills = [];
  for (let step = 0, area = 0, water = 0; step <= STEPS && area <= 0.8 * grid.size; step++) {
    water += area;
    const [more, beyond] = [gained[step], depths[step]];
    const [less, most] = [water / area, beyond / more].sort((a, b) => a - b);
    const isDeep = Math.min(area, more) > PUDDLE && less > SHALLOW && most > DEEP * step;
    spills.push({ size: Math.min(water, beyond - more / 2), isDeep });
    [area, water] = [area + more, water + beyond];
  }
  const greatest = Math.max(...spills.map(({ size }) => size));
  // On a smooth slope nothing spills, and the lake covers most of the map.
  if (greatest < grid.size / 10) return spills.length - 2;
  return spills.findIndex(({ size, isDeep }) => isDeep || size >= MINOR * greatest) - 1;
}
