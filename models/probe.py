"""Logistic regression on a model's hidden states."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

_PENALTY = 0.01
_STEPS = 300
_MOMENTUM = 0.95
_BIAS = 0.1


def fit(states: Matrix, labels: list[int], foremost: int) -> Matrix:
    """Two regressions side by side: the first `foremost` labels against all else, then the others.

    Asked on its own, the first question is not swayed by how well some other label fits as well.
    """
    wanted = np.array(labels)
    others = wanted >= foremost
    first = _regress(states, np.minimum(wanted, foremost))
    return np.hstack([first, _regress(states[others], wanted[others] - foremost)])


def chances(weights: Matrix, state: Matrix, foremost: int) -> list[float]:
    scores = np.einsum("d,dl->l", state, weights[:-1]) + weights[-1]
    *first, rest = _softmax(scores[: foremost + 1]).tolist()
    return [*first, *(rest * _softmax(scores[foremost + 1 :])).tolist()]


def _regress(states: Matrix, labels: NDArray[np.int64]) -> Matrix:
    """Weights with a column for each label; the last row is the bias."""
    mean, scale = states.mean(axis=0), (states.std(axis=0) + 1e-6) * np.sqrt(states.shape[1])
    scaled = (states - mean) / scale
    # There are far fewer examples than dimensions, so solve for a weight per example.
    gram = scaled @ scaled.T + _BIAS
    wanted = np.eye(labels.max() + 1)[labels]
    rate = 2 / np.linalg.eigvalsh(gram)[-1]
    shares, velocity = np.zeros_like(wanted), np.zeros_like(wanted)
    for _ in range(_STEPS):
        ahead = shares + _MOMENTUM * velocity
        velocity = _MOMENTUM * velocity - rate * (_softmax(gram @ ahead) - wanted + _PENALTY * ahead)
        shares += velocity
    weights = (scaled / scale).T @ shares
    return np.vstack([weights, _BIAS * shares.sum(axis=0) - mean @ weights]).astype(np.float32)


def _softmax(scores: Matrix) -> Matrix:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Matrix = raised / raised.sum(axis=-1, keepdims=True)
    return shares
