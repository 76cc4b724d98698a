"""Small penalised logit models that turn held-out predictions into probabilities."""

import numpy as np
from scipy.special import softmax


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
    observed = terms[np.arange(len(chosen)), chosen].sum(axis=0)
    # Outcomes x terms x rows, since sums over a short last axis are slow.
    batches = [b.transpose(1, 2, 0).copy() for b in np.array_split(terms, 1 + len(terms) // 2048)]

    def measure(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        loss = weights @ (penalty * weights / 2 - observed)
        gradient, curvature = penalty * weights - observed, np.diag(penalty)
        for batch in batches:
            logits = weights @ batch
            chance = softmax(logits, axis=0)
            weighted = batch * chance[:, None]
            expected = weighted.sum(axis=0)
            loss += (logits.max(axis=0) - np.log(chance.max(axis=0))).sum()
            gradient += expected.sum(axis=1)
            curvature += (weighted @ batch.swapaxes(1, 2)).sum(axis=0) - expected @ expected.T
        return loss, gradient, curvature

    weights = np.zeros(len(penalty))
    loss, gradient, curvature = measure(weights)
    for _ in range(50):
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-6:
            break
        while (there := measure(weights - step))[0] > loss:
            step /= 2
        weights, (loss, gradient, curvature) = weights - step, there
    return weights, np.linalg.inv(curvature)
