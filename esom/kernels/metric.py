"""The code of the distances in `core.distances`, written once for all kernels."""

import functools
from typing import Any

import numpy as np
from numba import types
from numba.extending import NativeValue, models, overload, register_model, unbox

from esom.core.distances import Distance, get_distance
from esom.kernels import lanes
from esom.kernels.jit import PART_OPTIONS, Array, kernel, part, unsigned
from esom.kernels.lanes import WIDTH, absolute, keep_rolled, like, load, multiply_add, store, total


class Metric:
    """Each metric is a numba type of its own: a kernel is compiled for it and never branches."""

    def __init__(self, distance: str, gaps: bool) -> None:
        self.distance = distance
        self.gaps = gaps  # whether rows may hold NaN
        record = get_distance(distance)
        _, self.power, self.order, self.centred = record
        self.angular, self.probes = record.angular, record.probes
        self.effort = 1 if self.power % 1 == 0 else 8  # of one term, in multiply-adds
        # The tile radii that a search must allow to miss nothing, rounding included. An angle over
        # some columns can exceed the angle over all of them by any amount.
        self.exact_factor = 1e30 if self.angular and gaps else 1.001
        self._numba_type_ = MetricType(record, gaps)

    def distances(self, costs: Array) -> Array:
        return costs if self.power == 1 else costs ** (1 / self.power)

    def cost(self, distance: float) -> float:
        return distance**self.power


class MetricType(types.Phantom):
    def __init__(self, record: Distance, gaps: bool) -> None:
        self.term, self.power, self.gaps = record.term, float(record.power), gaps
        self.angular, self.centred = record.angular, record.centred
        super().__init__(f"Metric({self.term}, {self.power}, {self.centred}, {gaps})")


register_model(MetricType)(models.OpaqueModel)
unbox(MetricType)(lambda kind, value, c: NativeValue(c.context.get_dummy_value()))
get_metric = functools.cache(Metric)


def _for_each_metric(choose: Any) -> Any:
    """Make `choose`, which returns the code for a metric, a function that kernels can call."""
    overload(choose, jit_options=PART_OPTIONS, strict=False)(choose)
    return choose


@_for_each_metric
def known(metric: Metric, x: Any, value: Any) -> Any:
    """The value, or 0 where x is missing."""
    if metric.gaps:
        return lambda metric, x, value: lanes.if_known(x, value)
    return lambda metric, x, value: value


@_for_each_metric
def no_sums(metric: Metric, zero: Any) -> Any:
    if metric.angular:
        return lambda metric, zero: (zero, zero, zero, zero)
    return lambda metric, zero: zero


@_for_each_metric
def add_term(metric: Any, sums: Any, x: Any, w: Any) -> Any:
    """Take one more column of a probe x and of weights w into the sums."""
    p = metric.power
    raised = lanes.power if p % 1 == 0 or p in (0.25, 0.5) else lanes.any_power

    def product(metric: Any, sums: Any, x: Any, w: Any) -> Any:
        products, squares, plain, count = sums
        w, one = known(metric, x, w), known(metric, x, like(w, 1))
        products = multiply_add(known(metric, x, x), w, products)
        return products, multiply_add(w, w, squares), plain + w, count + one

    def square(metric: Any, sums: Any, x: Any, w: Any) -> Any:
        gap = known(metric, x, x - w)
        return multiply_add(gap, gap, sums)

    def largest(metric: Any, sums: Any, x: Any, w: Any) -> Any:
        return lanes.maximum(absolute(x - w), sums)  # NaN loses the comparison

    def power(metric: Any, sums: Any, x: Any, w: Any) -> Any:
        return sums + raised(absolute(known(metric, x, x - w)), p)

    terms = {"power": square if p == 2 else power, "largest": largest, "product": product}
    return terms[metric.term]


@_for_each_metric
def costs_of(metric: Metric, sums: Any) -> Any:
    """The cost in each lane. A vector without a direction is at right angles to all others."""
    centred = metric.centred
    tiny = 1e-300 if metric.angular and sums[0].dtype == types.float64 else 1e-37

    def angle(metric: Any, sums: Any) -> Any:
        products, squares, plain, count = sums
        if centred:
            squares = lanes.maximum(squares - plain * plain / count, squares * 1e-12)
        return lanes.maximum(1 - products / lanes.sqrt(lanes.maximum(squares, tiny)), 0)

    return angle if metric.angular else lambda metric, sums: sums


@_for_each_metric
def _merged_cost(metric: Any, sums: Any) -> Any:
    """The one cost of sums whose lanes hold different columns."""

    def angle(metric: Any, sums: Any) -> Any:
        a, b, c, d = sums
        merged = like(a, total(a)), like(a, total(b)), like(a, total(c)), like(a, total(d))
        return lanes.greatest(costs_of(metric, merged))

    if metric.term == "largest":
        return lambda metric, sums: lanes.greatest(sums)
    return angle if metric.angular else lambda metric, sums: total(sums)


@part
def pair_cost(metric: Metric, probe: Array, weights: Array, neuron: int) -> float:
    """From a probe padded with NaN to one of the padded weights. The metric must allow gaps."""
    sums = no_sums(metric, lanes.zeros_for(probe))
    for at in range(0, len(probe), WIDTH):
        sums = add_term(metric, sums, load(probe, at), load(weights, neuron * len(probe) + at))
    return _merged_cost(metric, sums)


@part
def _four(values: Array, at: int, last: int) -> Any:
    a, b = values[unsigned(at)], values[unsigned(min(at + 1, last))]
    c, d = values[unsigned(min(at + 2, last))], values[unsigned(min(at + 3, last))]
    return unsigned(a), unsigned(b), unsigned(c), unsigned(d)


@part
def _four_costs(metric: Metric, probes: Array, rows: Any, panels: Array, at: Any) -> Any:
    """Four sums keep the processor busy."""
    width = panels.shape[1]
    a = b = c = d = no_sums(metric, lanes.zeros_for(panels))
    # Row by row, as here, LLVM keeps all sums in registers; grouped by step, it runs half as fast.
    for k in range(width):
        keep_rolled()
        w = load(panels, (at[0] * width + k) * WIDTH)
        a = add_term(metric, a, like(w, probes[rows[0], k]), w)
        w = load(panels, (at[1] * width + k) * WIDTH)
        b = add_term(metric, b, like(w, probes[rows[1], k]), w)
        w = load(panels, (at[2] * width + k) * WIDTH)
        c = add_term(metric, c, like(w, probes[rows[2], k]), w)
        w = load(panels, (at[3] * width + k) * WIDTH)
        d = add_term(metric, d, like(w, probes[rows[3], k]), w)
    return costs_of(metric, a), costs_of(metric, b), costs_of(metric, c), costs_of(metric, d)


@kernel
def measure(
    metric: Metric, probes: Array, panels: Array, rows: Array, places: Array, costs: Array, n: int
) -> int:
    """costs[i] is from probes[rows[i]] to the 16 vectors in panels[places[i]], for i below n."""
    last = n - 1
    for i in range(0, n, 4):
        some, at = _four(rows, i, last), _four(places, i, last)
        if (at[0] == at[1]) & (at[0] == at[2]) & (at[0] == at[3]):  # so it is loaded only once
            a, b, c, d = _four_costs(metric, probes, some, panels, (at[0], at[0], at[0], at[0]))
        else:
            a, b, c, d = _four_costs(metric, probes, some, panels, at)
        store(costs, i * WIDTH, a)
        store(costs, min(i + 1, last) * WIDTH, b)
        store(costs, min(i + 2, last) * WIDTH, c)
        store(costs, min(i + 3, last) * WIDTH, d)
    return n


def all_costs(metric: Metric, probes: Array, rows: Array, panels: Any) -> Array:
    """From each of `rows` to every vector in the panels."""
    places = np.arange(len(panels), dtype=np.intc).repeat(len(rows))
    costs = np.empty((len(places), WIDTH), panels.dtype)
    each = np.tile(rows.astype(np.intc), len(panels))
    measure(metric, probes, panels, each, places, costs, len(costs))
    return costs.reshape(len(panels), -1, WIDTH).swapaxes(0, 1).reshape(-1, len(panels) * WIDTH)
