"""The distances, each written once for all kernels.

Kernels rank by a cost that is cheap to sum up: the distance without its final root. Its
`order`-th root, the span, obeys the triangle inequality, which lets a search skip neurons.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import NativeValue, intrinsic, models, overload, register_model, unbox

from esom.core.distances import get_distance
from esom.kernels.jit import PART_OPTIONS, part
from esom.kernels.lanes import (
    WIDTH,
    absolute,
    greatest,
    if_known,
    keep_rolled,
    like,
    load,
    maximum,
    multiply_add,
    total,
)
from esom.kernels.lanes import power as lanes_power
from esom.kernels.lanes import sqrt as lanes_sqrt


class Metric:
    """Each metric is a numba type of its own: a kernel is compiled for it and never branches."""

    def __init__(self, distance: str, gaps: bool) -> None:
        self.distance = distance
        self.gaps = gaps  # whether rows may hold NaN
        self.power = (
            None
            if (known := get_distance(distance)).angular
            else math.inf
            if known.term == "largest"
            else known.power
        )
        self.angular = self.power is None
        self.centred = distance == "correlation"
        self.order = 1.0 if self.power == math.inf else max(self.power or 2.0, 1.0)
        # Of one term, against a multiply-add: other powers call the C library for each lane.
        self.effort = (
            1
            if self.order % 1 == 0 and (self.power or 1) >= 1
            else 4
            if self.power in (0.25, 0.5)
            else 100
        )
        self._numba_type_ = MetricType(self)

    @property
    def exact_slack(self) -> float:
        """How many tile radii a search must allow to miss nothing, rounding included."""
        # An angle over some columns can exceed the angle over all of them by any amount.
        return 1e30 if self.angular and self.gaps else 1.001

    def probes(self, rows: np.ndarray) -> np.ndarray:
        """Rows as kernels compare them: of length 1 where only their direction counts.

        It serves CuPy's arrays too.
        """
        if not self.angular:
            return rows
        if self.centred:
            rows = rows - np.nanmin(rows, axis=1, keepdims=True)  # a flat row is exactly 0
            known = (~np.isnan(rows)).sum(axis=1, keepdims=True)
            rows -= np.nansum(rows, axis=1, keepdims=True) / np.maximum(known, 1)
        length = np.sqrt(np.nansum(rows * rows, axis=1, keepdims=True))
        return rows / np.where(length > 0, length, 1)

    def distances(self, costs: np.ndarray) -> np.ndarray:
        return costs if self.power in (None, math.inf) else costs ** (1 / self.power)

    def cost(self, distance: float) -> float:
        return distance if self.power in (None, math.inf) else distance**self.power


class MetricType(types.Phantom):
    def __init__(self, metric: Metric) -> None:
        self.gaps, self.power, self.order = metric.gaps, metric.power, metric.order
        self.angular, self.centred = metric.angular, metric.centred
        self.distance = metric.distance
        super().__init__(f"Metric({metric.power or metric.distance}, {metric.gaps})")

    @property
    def with_gaps(self) -> "MetricType":
        return MetricType(Metric(self.distance, True))


register_model(MetricType)(models.OpaqueModel)
unbox(MetricType)(lambda kind, value, c: NativeValue(c.context.get_dummy_value()))
get_metric = functools.cache(Metric)


def _for_each_metric(choose: Any) -> Any:
    """Make `choose`, which returns the code for a metric, a function that kernels can call."""
    overload(choose, jit_options=PART_OPTIONS, strict=False)(choose)
    return choose


def _constant(of: Callable[[Any], float]) -> Any:
    return intrinsic(
        lambda _, metric: (
            types.float64(metric),
            lambda context, *_: context.get_constant(types.float64, of(metric)),
        )
    )


order = _constant(lambda metric: metric.order)
least_span = _constant(lambda metric: 1e-7 * metric.angular)  # 1 - cos rounds a smaller one to 0


@intrinsic
def with_gaps(_: Any, metric: MetricType) -> Any:
    return metric.with_gaps(metric), lambda context, *_: context.get_dummy_value()


@_for_each_metric
def make_probe(metric: Metric, vector: np.ndarray) -> Any:
    """What `Metric.probes` does, in place, for a vector without gaps."""
    centred = metric.centred

    def direction(metric: Any, vector: Any) -> None:
        base, mean, squares = vector[0], 0.0, 0.0
        for k in range(len(vector) * centred):
            vector[k] -= base  # a flat vector is exactly 0
            mean += vector[k] / len(vector)
        for k in range(len(vector)):
            squares += (vector[k] - mean) ** 2
        for k in range(len(vector)):
            vector[k] = (vector[k] - mean) / math.sqrt(squares) if squares else 0

    return direction if metric.angular else lambda metric, vector: None


@_for_each_metric
def known(metric: Metric, x: Any, value: Any) -> Any:
    """The value, or 0 where x is missing."""
    if metric.gaps:
        return lambda metric, x, value: if_known(x, value)
    return lambda metric, x, value: value


@_for_each_metric
def no_sums(metric: Metric, zero: Any) -> Any:
    if metric.angular:
        return lambda metric, zero: (zero, zero, zero, zero)
    return lambda metric, zero: zero


@_for_each_metric
def add_term(metric: Metric, sums: Any, x: Any, w: Any) -> Any:
    """Take one more column of a probe x and of weights w into the sums."""
    p = metric.power

    def angle(metric: Any, sums: Any, x: Any, w: Any) -> Any:
        products, squares, plain, count = sums
        w, one = known(metric, x, w), known(metric, x, like(w, 1))
        products = multiply_add(known(metric, x, x), w, products)
        return products, multiply_add(w, w, squares), plain + w, count + one

    def square(metric: Any, sums: Any, x: Any, w: Any) -> Any:
        gap = known(metric, x, x - w)
        return sums + gap * gap

    def largest(metric: Any, sums: Any, x: Any, w: Any) -> Any:
        return maximum(absolute(x - w), sums)  # NaN loses the comparison

    def raised(metric: Any, sums: Any, x: Any, w: Any) -> Any:
        return sums + lanes_power(absolute(known(metric, x, x - w)), p)

    return {None: angle, 2: square, math.inf: largest}.get(p, raised)


@_for_each_metric
def costs_of(metric: Metric, sums: Any) -> Any:
    """The cost in each lane. A vector without a direction is at right angles to all others."""
    centred = metric.centred
    tiny = 1e-300 if metric.angular and sums[0].dtype == types.float64 else 1e-37

    def angle(metric: Any, sums: Any) -> Any:
        products, squares, plain, count = sums
        if centred:
            squares = maximum(squares - plain * plain / count, squares * 1e-12)
        return maximum(1 - products / lanes_sqrt(maximum(squares, tiny)), 0)

    return angle if metric.angular else lambda metric, sums: sums


@_for_each_metric
def _merged_cost(metric: Metric, sums: Any) -> Any:
    """The one cost of sums whose lanes hold different columns."""

    def angle(metric: Any, sums: Any) -> Any:
        a, b, c, d = sums
        merged = like(a, total(a)), like(a, total(b)), like(a, total(c)), like(a, total(d))
        return greatest(costs_of(metric, merged))

    if metric.power == math.inf:
        return lambda metric, sums: greatest(sums)
    return angle if metric.angular else lambda metric, sums: total(sums)


@part
def pair_cost(metric: Metric, probe: np.ndarray, weights: np.ndarray, neuron: int) -> float:
    """From a probe padded with NaN to one of the padded weights. The metric must allow gaps."""
    sums = no_sums(metric, like(load(probe, 0), 0))
    for at in range(0, len(probe), WIDTH):
        sums = add_term(metric, sums, load(probe, at), load(weights, neuron * len(probe) + at))
    return _merged_cost(metric, sums)


@part
def unsigned(at: Any) -> Any:
    """Four indices that need no check for counting from the end."""
    return np.uintp(at[0]), np.uintp(at[1]), np.uintp(at[2]), np.uintp(at[3])


@part
def _add_column(
    metric: Metric, sums: Any, probes: np.ndarray, rows: Any, panels: np.ndarray, at: Any, k: int
) -> Any:
    # Row by row, as here, LLVM keeps all sums in registers; grouped by step, it runs half as fast.
    width = panels.shape[1]
    w = load(panels, (at[0] * width + k) * WIDTH)
    a = add_term(metric, sums[0], like(w, probes[rows[0], k]), w)
    w = load(panels, (at[1] * width + k) * WIDTH)
    b = add_term(metric, sums[1], like(w, probes[rows[1], k]), w)
    w = load(panels, (at[2] * width + k) * WIDTH)
    c = add_term(metric, sums[2], like(w, probes[rows[2], k]), w)
    w = load(panels, (at[3] * width + k) * WIDTH)
    return a, b, c, add_term(metric, sums[3], like(w, probes[rows[3], k]), w)


@part
def panel_costs(metric: Metric, probes: np.ndarray, rows: Any, panels: np.ndarray, at: Any) -> Any:
    """From each of four rows to the 16 vectors of its panel; four keep the processor busy."""
    none, width = no_sums(metric, like(load(panels, 0), 0)), panels.shape[1]
    sums = none, none, none, none
    for k in range(width):
        keep_rolled()
        sums = _add_column(metric, sums, probes, unsigned(rows), panels, at, k)
    a, b, c, d = sums
    return costs_of(metric, a), costs_of(metric, b), costs_of(metric, c), costs_of(metric, d)
