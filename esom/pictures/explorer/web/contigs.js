// What some contigs add up to.

import { bases, brief } from "./dom.js";
import * as rows from "./rows.js";
import { facts, unpack } from "./unpack.js";

const MOST_SAMPLES = 4;
const knownBases = facts.bins && (await unpack(facts.knownBases));

/** Their size, GC and depths, as summary.tsv has them. These are the columns, in this order. */
export function figures(contigs) {
  const [lengths, ...others] = rows.data.columns.map(({ values }) => values);
  const [gc, ...depths] = others.map((values, place) => {
    const weights = place ? lengths : knownBases;
    let [sum, weight] = [0, 0];
    for (const row of contigs) {
      if (Number.isNaN(values[row])) continue;
      sum += values[row] * weights[row];
      weight += weights[row];
    }
    return sum / weight;
  });
  const size = contigs.reduce((sum, row) => sum + lengths[row], 0);
  const listed = depths.map((depth) => brief(depth, 3));
  const short = [...listed.slice(0, MOST_SAMPLES), ...(listed[MOST_SAMPLES] ? ["…"] : [])];
  const worded = (each) =>
    [
      bases(size),
      gc >= 0 && `GC ${(100 * gc).toFixed(1)}%`,
      size && each.length && `depth ${each.join(", ")}`,
    ]
      .filter(Boolean)
      .join(" · ");
  return { text: worded(short), full: worded(listed) };
}
