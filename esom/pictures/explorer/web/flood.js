// Filling a valley with water. Heights are counted in steps, from 0 to STEPS.

import * as grid from "./grid.js";

export const STEPS = 500;
const DEEP = STEPS / 10; // how far below a pass a valley lies, unlike a dip in rough ground
const PUDDLE = grid.size / 400; // neurons that are too few for a valley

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

/** A first guess: the last step before the lake spills into another valley, or covers most. */
export function shore(reached, heights) {
  const [gained, depths] = [new Float64Array(STEPS + 1), new Float64Array(STEPS + 1)];
  reached.forEach((step, neuron) => {
    gained[step]++;
    depths[step] += step - heights[neuron];
  });
  for (let step = 0, area = 0; step <= STEPS; area += gained[step++]) {
    const spills = Math.min(area, gained[step]) > PUDDLE && depths[step] > DEEP * gained[step];
    if (spills || area + gained[step] > 0.8 * grid.size) return step - 1;
  }
}
