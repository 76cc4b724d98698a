"""Ridge regression whose leave-one-person-out predictions come from one decomposition."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

PENALTIES = np.geomspace(3, 30_000, 9)
PEOPLE_AN_AXIS = 5
MAX_AXES = 16
ROWS_IN_CACHE = 512


@dataclass(frozen=True)
class Solution:
    weights: np.ndarray
    held_out: np.ndarray  # each row's prediction by the fit that never saw its person
    penalty: float


@dataclass(frozen=True)
class Uncertainty:
    """The weights' posterior covariance: exact along the design's main axes, even elsewhere.

    The whole matrix would span the training sessions, and so show who was among them.
    """

    axes: np.ndarray
    variances: np.ndarray
    rest: float

    def variance(self, design: np.ndarray) -> np.ndarray:
        along = weigh(design, self.axes) ** 2
        return weigh(along, self.variances - self.rest) + weigh(
            design**2, np.full(design.shape[1], self.rest)
        )


def weigh(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`rows @ weights.T`, but a row's result is the same to the last bit whatever rows follow."""
    spec = "nc,c->n" if weights.ndim == 1 else "nc,kc->nk"
    return np.einsum(spec, np.ascontiguousarray(rows), np.ascontiguousarray(weights))


class Ridge:
    """A design without an intercept, ready for any centred target. `code` is sorted."""

    def __init__(self, design: np.ndarray, code: np.ndarray) -> None:
        spectrum, self.axes = np.linalg.eigh(design.T @ design)
        self.spectrum = np.maximum(spectrum, 0)
        self.rotated = design @ self.axes
        self.code = code

    def solve(self, target: np.ndarray) -> Solution:
        """The fit at the penalty that best predicts people who were left out."""
        shrunk = (self.rotated.T @ target)[:, None] / (self.spectrum[:, None] + PENALTIES)
        errors = target[:, None] - self.rotated @ shrunk
        for rows, block in self._people():
            for index, penalty in enumerate(PENALTIES):
                release = self._release(block, penalty)
                errors[rows, index] = np.linalg.solve(release, errors[rows, index, None])[..., 0]
        best = (errors**2).sum(axis=0).argmin()
        return Solution(self.axes @ shrunk[:, best], target - errors[:, best], PENALTIES[best])

    def uncertainty(self, solution: Solution, target: np.ndarray) -> Uncertainty:
        # One person's errors repeat, so the variance is that of each person's summed error.
        by_person = np.bincount(self.code, target - solution.held_out)
        variances = (by_person**2).sum() / len(target) / (self.spectrum + solution.penalty)
        kept = min(len(np.unique(self.code)) // PEOPLE_AN_AXIS, MAX_AXES, len(variances) - 1)
        split = len(variances) - kept
        rest = np.average(variances[:split], weights=self.spectrum[:split] + 1e-12)
        return Uncertainty(self.axes[:, split:].T.copy(), variances[split:], float(rest))

    def person_smoother(self, penalty: float) -> Callable[[np.ndarray], np.ndarray]:
        """Maps targets of one value a person (people x targets) to mean held-out predictions."""
        sessions = np.bincount(self.code)
        people = len(sessions)
        sums, reach = np.zeros((2, people, len(self.spectrum)))
        own = np.zeros(people)
        for rows, block in self._people():
            who, release = self.code[rows[:, 0]], self._release(block, penalty)
            lift = np.linalg.solve(release, np.ones((*rows.shape, 1)))
            sums[who], reach[who] = block.sum(axis=1), (block * lift).sum(axis=1)
            own[who] = lift.sum(axis=(1, 2)) - rows.shape[1]
        reach /= np.outer(sessions, self.spectrum + penalty)
        return lambda targets: reach @ (sums.T @ targets) - (own / sessions)[:, None] * targets

    def _people(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Row numbers and rows, a person to a line, in batches of people with as many rows."""
        _, starts, sizes = np.unique(self.code, return_index=True, return_counts=True)
        for size in np.unique(sizes):
            alike = starts[sizes == size, None] + np.arange(size)
            for rows in np.array_split(alike, 1 + alike.size // ROWS_IN_CACHE):
                yield rows, self.rotated[rows]

    def _release(self, block: np.ndarray, penalty: float) -> np.ndarray:
        """Each person's part of I - H, whose inverse turns their errors into held-out ones."""
        scaled = block * (1 / (self.spectrum + penalty))
        return np.eye(block.shape[1]) - scaled @ block.swapaxes(1, 2)
