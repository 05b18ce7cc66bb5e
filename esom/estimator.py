"""Training and clustering as one scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from esom.analysis.clustering.cluster import cluster
from esom.analysis.projection import project
from esom.core.frames import as_table
from esom.core.numbering import with_index
from esom.core.table import Table
from esom.training.train import train

try:
    from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError("esom.ESOM needs scikit-learn: pip install 'esom[sklearn]'") from error


class ESOM(ClusterMixin, TransformerMixin, BaseEstimator):
    """Train a map and find its clusters. `transform` gives each sample's row and column on it.

    What is None is chosen as by `esom.train` and `esom.cluster`; `options` holds any further
    keywords of `esom.train`. After `fit`, `map_` is the map and `clustering_` its clusters.
    `labels_` and `predict` count those from 0, and give -1 to an outlier.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        rows: int | None = None,
        columns: int | None = None,
        epochs: int | None = None,
        topology: str | None = None,
        distance: str | None = None,
        normalize: str | None = None,
        options: dict[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters, self.rows, self.columns, self.epochs = n_clusters, rows, columns, epochs
        self.topology, self.distance, self.normalize = topology, distance, normalize
        self.options, self.random_state = options, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        table, given = self._table(X, fitting=True), self.get_params(deep=False)
        count, options, seed = map(given.pop, ("n_clusters", "options", "random_state"))
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        given = {name: value for name, value in given.items() if value is not None}
        self.map_ = train(table, seed=int(seed), **given, **options or {})
        self.clustering_ = cluster(self.map_, table, clusters=count)
        self.labels_ = self.clustering_.classes.numbers.astype(np.int64) - 1
        return self

    def predict(self, X: Any) -> np.ndarray:
        neurons = self._neurons(X)
        return np.where(neurons < 0, -1, self.clustering_.mask.numbers[neurons] - np.int64(1))

    def transform(self, X: Any) -> np.ndarray:
        neurons = self._neurons(X)[:, None]
        return np.where(neurons < 0, np.nan, np.hstack(np.divmod(neurons, self.map_.grid.columns)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(["row", "column"], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64"]
        return tags

    def _neurons(self, X: Any) -> np.ndarray:
        """-1 for a sample without any value."""
        check_is_fitted(self)
        table = self._table(X)
        neurons = np.full(len(table), -1)
        if not np.isnan(table.values).all():
            found = project(self.map_, table)
            neurons[found.keys - 1] = found.neurons
        return neurons

    def _table(self, X: Any, fitting: bool = False) -> Table:
        """All columns are data, as scikit-learn has it, and keep their names."""
        values = validate_data(
            self,
            X,
            reset=fitting,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if fitting else 1,
        )
        names = tuple(getattr(self, "feature_names_in_", ())) or None
        return with_index(replace(as_table(values), columns=names, order=names or ()), X)
