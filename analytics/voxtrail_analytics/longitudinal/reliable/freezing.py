"""A study's own reference, estimated once from a group that it knows to be stable."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from voxtrail_analytics.errors import InputError

from .borrowed import borrowed_reference
from .reference import Reference
from .scales import COMPOSITE, DOMAINS, scale_score
from .session import ITEMS, Session, in_order

FEWEST_PEOPLE = 10
# The borrowed figures count as this many observations, which steadies a small group's estimates
# and stands in for an item that the group never answered.
PRIOR_WEIGHT = 5
# Forms are built to be alike, so their estimated differences are pulled harder toward none.
FORM_PRIOR_WEIGHT = 30
# Healthy groups sit at the ceiling of the short scales, where they show almost no noise.
# This floor, in points, keeps a single slip from counting as reliable change.
LEAST_NOISE = 0.55


def freeze_reference(histories: Iterable[Iterable[Session]], *, group: str) -> Reference:
    """Estimate means, noise, practice and form effects from each stable person's sessions."""
    if not group.strip():
        raise InputError("Name the stable group that the reference is frozen from.")
    people = [runs for history in histories if (runs := _retests(history))]
    if len(people) < FEWEST_PEOPLE:
        raise InputError(
            f"A reference needs {FEWEST_PEOPLE} stable people with two comparable sessions each; "
            f"{group} has {len(people)}."
        )
    prior = borrowed_reference()
    runs = [run for person in people for run in person]
    sessions = [session for run in runs for session in run]
    run_of = np.repeat(np.arange(len(runs)), [len(run) for run in runs])
    scores = np.array([session.scores for session in sessions])

    forms = sorted({session.form for session in sessions if session.form})
    steps = len(prior.practice)
    design = np.array(
        [
            [min(session.exposure or 0, steps) == step + 1 for step in range(steps)]
            + [session.form == form for form in forms]
            for session in sessions
        ],
        dtype=float,
    )
    effects, spent = _effects(scores, design, run_of, np.array(prior.practice))
    plain = scores - design @ effects
    levels, sittings = _run_means(plain, run_of)

    answered = np.isfinite(plain)
    freedom = np.where(answered, 1 - 1 / np.maximum(sittings[run_of], 1), 0)
    freedom *= np.clip(1 - spent / np.maximum(freedom.sum(axis=0), 1), 0, 1)
    noise = _pooled(plain - levels[run_of], freedom, np.array(prior.noise))
    cores = [item - 1 for domain in DOMAINS for item in domain.core]
    noise[cores, cores] = np.maximum(noise[cores, cores], LEAST_NOISE**2)

    # A person's mean level stands once, however many channels they used.
    firsts = np.cumsum([0] + [len(person) for person in people[:-1]])
    levels, sittings = levels[firsts], sittings[firsts]
    seen = np.isfinite(levels)
    means = np.where(
        seen.any(axis=0), np.nansum(levels, axis=0) / np.maximum(seen.sum(axis=0), 1), prior.means
    )
    luck = noise * np.mean(1 / sittings.max(axis=1))
    spread = _pooled(levels - means, seen * (1 - 1 / len(people)), np.array(prior.stable) + luck)
    return Reference(
        kind="frozen",
        group=group.strip(),
        people=len(people),
        sessions=len(sessions),
        means=means.round(6).tolist(),
        stable=_valid_covariance(spread - luck).round(6).tolist(),
        noise=noise.round(6).tolist(),
        practice=effects[:steps].round(6).tolist(),
        forms=dict(zip(forms, effects[steps:].round(6).tolist(), strict=True)),
    )


def _retests(history: Iterable[Session]) -> list[list[Session]]:
    """A person's runs of two or more comparable sessions, longest first."""
    runs = defaultdict(list)
    for session in in_order(history):
        if scale_score(COMPOSITE, session.scores, borrowed_reference().arrays) is not None:
            runs[session.conditions].append(session)
    return sorted((run for run in runs.values() if len(run) > 1), key=len, reverse=True)


def _run_means(values: np.ndarray, run_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean in each run (NaN if it has no value), and how many values it had."""
    starts = np.flatnonzero(np.diff(run_of, prepend=-1))
    counts = np.add.reduceat(np.isfinite(values).astype(int), starts)
    sums = np.add.reduceat(np.nan_to_num(values), starts)
    return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0), counts


def _effects(
    scores: np.ndarray, design: np.ndarray, run_of: np.ndarray, practice: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Practice and form effects by ridge regression within people, and the freedom they use up.

    Within people, so that weaker people leaving the study does not pass for practice.
    """
    forms = design.shape[1] - len(practice)
    penalty = np.diag([PRIOR_WEIGHT] * len(practice) + [FORM_PRIOR_WEIGHT] * forms)
    effects = np.vstack([practice, np.zeros((forms, len(ITEMS)))])
    spent = np.zeros(len(ITEMS))
    for column, score in enumerate(scores.T):
        answered = np.isfinite(score)
        table = np.where(answered[:, None], np.column_stack([design, score]), np.nan)
        centred = (table - _run_means(table, run_of)[0][run_of])[answered]
        x, y = centred[:, :-1], centred[:, -1]
        inverse = np.linalg.inv(x.T @ x + penalty)
        effects[:, column] += inverse @ x.T @ (y - x @ effects[:, column])
        hat = inverse @ x.T @ x
        spent[column] = np.trace(2 * hat - hat @ hat)
    return effects, spent


def _pooled(deviations: np.ndarray, freedom: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Covariance over whichever rows have both items, shrunk toward the prior."""
    filled, root = np.nan_to_num(deviations), np.sqrt(freedom)
    estimate = (filled.T @ filled + PRIOR_WEIGHT * prior) / (root.T @ root + PRIOR_WEIGHT)
    return _valid_covariance(estimate)


def _valid_covariance(matrix: np.ndarray) -> np.ndarray:
    """The nearest matrix that gives no sum of items a negative variance."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.maximum(values, 1e-4)) @ vectors.T
