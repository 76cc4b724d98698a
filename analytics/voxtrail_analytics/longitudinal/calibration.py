"""Small penalised logit models that turn held-out predictions into probabilities."""

import numpy as np
from scipy.special import log_softmax, softmax


def fit_logit(
    terms: np.ndarray, chosen: np.ndarray, penalty: np.ndarray, rising: tuple[int, ...] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Weights, and their covariance, for a choice among outcomes (rows x outcomes x terms).

    Weights in `rising` stay at or above 0. Held-out predictions from useless features run against
    the labels, and a negative slope would turn that artefact into confidence.
    """
    terms = terms.copy()
    weights, covariance = _newton(terms, chosen, penalty)
    while falling := [index for index in rising if weights[index] < -1e-12]:
        terms[..., falling] = 0
        weights, covariance = _newton(terms, chosen, penalty)
    return weights, covariance


def _newton(
    terms: np.ndarray, chosen: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    rows, flat = np.arange(len(chosen)), terms.reshape(-1, len(penalty))
    observed = terms[rows, chosen].sum(axis=0)

    def logits(weights: np.ndarray) -> np.ndarray:
        return (flat @ weights).reshape(terms.shape[:2])

    def loss(weights: np.ndarray) -> float:
        return penalty @ weights**2 / 2 - log_softmax(logits(weights), axis=1)[rows, chosen].sum()

    weights = np.zeros(len(penalty))
    current = loss(weights)
    for _ in range(50):
        chance = softmax(logits(weights), axis=1)
        expected = np.einsum("no,not->nt", chance, terms)
        curvature = flat.T * chance.ravel() @ flat - expected.T @ expected + np.diag(penalty)
        gradient = expected.sum(axis=0) - observed + penalty * weights
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-6:
            break
        while (current_next := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, current_next
    return weights, np.linalg.inv(curvature)
