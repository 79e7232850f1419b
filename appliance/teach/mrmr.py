"""Feature selection by minimum redundancy and maximum relevance (Peng et al. 2005), voted on as in Xu et al. (2021)."""

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold

from appliance.imaging.frame import Array

REPEATS, FOLDS = 100, 3
_LEVELS = 3


def select(features: Array, classes: Array, count: int) -> Array:
    """The columns that mRMR picks most often over the training parts of a repeated cross-validation."""
    count = min(count, features.shape[1])
    parts = np.ones((1, len(classes)), np.float32)
    if np.unique(classes, return_counts=True)[1].min() >= FOLDS:
        splits = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0).split(features, classes)
        parts = np.array([np.bincount(kept, minlength=len(classes)) for kept, _ in splits], np.float32)
    picks = _picks(features, classes, parts, count)
    # Among features that are picked equally often, the one picked earlier wins.
    votes = np.bincount(picks.ravel(), np.tile(1 - np.arange(count) / 1e6, len(parts)), features.shape[1])
    return np.argsort(-votes, kind="stable")[:count]


def _picks(features: Array, classes: Array, parts: Array, count: int) -> Array:
    """For all `parts` at once, each a row of 0 or 1 for every example: the columns in the order picked."""
    edges = np.quantile(features, np.arange(1, _LEVELS) / _LEVELS, axis=0)
    # Where one value fills a lower level, the top edge can be the maximum; equality then parts the values.
    levels = (features > edges[0]).astype(int) + ((features >= edges[1]) & (features > features.min(axis=0)))
    one_hot = (levels[:, None] == np.arange(_LEVELS)[:, None]).astype(np.float32)  # examples, levels, features
    relevance = _information(parts[:, None] * (classes == np.unique(classes)[:, None]), one_hot)
    redundancy, picks = np.zeros_like(relevance), [relevance.argmax(axis=1)]
    while len(picks) < count:
        relevance[np.arange(len(parts)), picks[-1]] = -np.inf
        redundancy += _information(parts[:, None] * one_hot[:, :, picks[-1]].T, one_hot)
        picks.append((relevance - redundancy / len(picks)).argmax(axis=1))
    return np.column_stack(picks)


def _information(states: Array, one_hot: Array) -> Array:
    """Between each part's variable, given as (parts, states, examples), and every feature."""
    examples = len(one_hot)
    joint = (states.reshape(-1, examples) @ one_hot.reshape(examples, -1)).reshape(*states.shape[:2], _LEVELS, -1)
    of_states, total = states.sum(axis=2), states.sum(axis=(1, 2))[:, None]
    apart = _n_log_n(joint.sum(axis=1)).sum(axis=1) + _n_log_n(of_states).sum(axis=1)[:, None]
    information: Array = (_n_log_n(joint).sum(axis=(1, 2)) - apart + _n_log_n(total)) / total
    return information


def _n_log_n(counts: Array) -> Array:
    product: Array = counts * np.log(np.maximum(counts, 1))
    return product
