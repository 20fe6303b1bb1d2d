"""`splitwood.sklearn`: every method as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from core import InputError, methods
from core.arrays import Array, Floats
from core.data.dataset import Dataset

__all__ = ["Classifier", "Regressor"]


class _Estimator(BaseEstimator):
    def __init__(self, method: str = "tree", *, random_state: Any = 0, **params: Any) -> None:
        self.method = method
        self.random_state = random_state
        self._params = params

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Of the method's parameters, only those that were set: so a search can also vary the method."""
        return super().get_params(deep) | self._params

    def set_params(self, **params: Any) -> Self:
        """`fit` checks the method's parameters, names and values alike."""
        own = {name: params.pop(name) for name in super().get_params(deep=False) if name in params}
        self._params = self._params | params
        return super().set_params(**own)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        # PRIM's few boxes describe one extreme of the outcome, and predict the other rows alike.
        (tags.classifier_tags or tags.regressor_tags).poor_score = self.method == "prim"
        return tags

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.model_.predict(self._frame(X))

    def _fit(self, frame: pd.DataFrame, y: Array, name: Any, task: str, weights: Floats | None) -> Self:
        target = "y" if name is None else str(name)
        while target in frame.columns:
            target += "_"
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        table = pd.concat([frame, pd.Series(y, frame.index, name=target)], axis=1)
        settings = dict(self._params)
        data = replace(
            Dataset.from_frame(table, target, task, settings.pop("positive", None)), weights=weights
        )
        self.model_ = methods.get(self.method).fit(data, settings, int(seed))
        return self

    def _frame(self, X: Any, reset: bool = False) -> pd.DataFrame:
        """`X` under the column names of training. A DataFrame keeps its categories and dates."""
        is_frame = isinstance(X, pd.DataFrame)
        if isinstance(X, list):  # numpy would turn the numbers in mixed rows into text.
            X = np.array(X, dtype=object)
        X = validate_data(
            self,
            X,
            reset=reset,
            skip_check_array=is_frame,
            dtype=None,
            ensure_all_finite=False,
            ensure_min_samples=2 if reset else 1,
        )
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(self.n_features_in_)])
        return pd.DataFrame(X).infer_objects().set_axis(list(names), axis=1)


def _outcome(y: Any, dtype: type | None) -> Array:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.")
    return column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)


def _weighted_rows(
    frame: pd.DataFrame, y: Array, sample_weight: Any
) -> tuple[pd.DataFrame, Array, Floats | None]:
    """The rows whose weight is above zero, and their weights."""
    check_consistent_length(frame, y)
    if sample_weight is None:
        return frame, y, None
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True, input_name="sample_weight"
    )
    if weights.shape != y.shape:
        raise InputError(f"sample_weight must hold one number for each of the {len(y):,} rows.")
    if not weights.any():
        raise InputError("Every sample weight is zero, so no row is left to learn from.")
    return frame[weights > 0], y[weights > 0], weights[weights > 0]


class Classifier(_Estimator, ClassifierMixin, BaseEstimator):
    """`Classifier("forest", max_depth=4)`. After `fit`, `model_` is what `splitwood.fit` returns."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, labels, weights = _weighted_rows(self._frame(X, reset=True), _outcome(y, None), sample_weight)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) == 1:
            raise InputError("y holds one class, so there is nothing to explain.")
        return self._fit(frame, labels, getattr(y, "name", None), "classification", weights)

    def predict(self, X: Any) -> Array:
        return super().predict(X).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.model_.predict_proba(self._frame(X))


class Regressor(_Estimator, RegressorMixin, BaseEstimator):
    """`Regressor("boosting", learning_rate=0.05)`. After `fit`, `model_` is what `splitwood.fit` returns."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, values, weights = _weighted_rows(
            self._frame(X, reset=True), _outcome(y, np.float64), sample_weight
        )
        return self._fit(frame, values, getattr(y, "name", None), "regression", weights)
