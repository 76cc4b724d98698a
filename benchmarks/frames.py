"""Simulated frames whose truth is known, for the models' benchmark and tests."""

import numpy as np
import pandas as pd

from benchmarks.data import DATA
from voxtrail_analytics.longitudinal.panel import Schema

ITEMS = tuple(f"item_{number:02}" for number in range(1, 19))
PAQUID = Schema(features=("BVRT", "IST", "age"))
AUDIO = {"egemaps": 88, "wav2vec2": 768, "bert": 768}


def paquid() -> pd.DataFrame:
    table = pd.read_csv(DATA / "paquid" / "paquid.csv")
    return table.assign(person=table.ID, time=table.age, score=table.MMSE)


def cohort(
    people: int = 35,
    visits: int = 7,
    *,
    seed: int = 0,
    signal: float = 0.6,
    blocks: dict[str, int] | None = None,
) -> tuple[pd.DataFrame, Schema]:
    """Quarterly sessions with a noisy MoCA, where a third of the people decline.

    Each feature is the person's own constant, plus noise, plus `signal` times their cognition.
    With a signal of 0 the features say who is speaking and nothing else. Half of the people
    have the `blocks`, and one item score in twenty is missing.
    """
    random = np.random.default_rng(seed)
    person, visit = np.divmod(np.arange(people * visits), visits)
    time = visit / 4 + random.uniform(0, 0.1, len(visit))
    slope = np.where(random.random(people) < 1 / 3, -2.0, 0)
    true = random.normal(26, 2.4, people)[person] + slope[person] * time

    def measures(width: int) -> np.ndarray:
        identity = random.normal(0, 0.7, (people, width))[person]
        cognition = np.outer((true - 26) / 2.4, random.uniform(0, 2 * signal, width))
        return identity + cognition + random.normal(0, 1, (len(person), width))

    items = measures(len(ITEMS))
    items[random.random(items.shape) < 0.05] = np.nan
    facts = {
        "person": person,
        "time": time,
        "true": true,
        "score": np.clip(np.round(true + random.normal(0, 1.5, len(true))), 0, 30),
        "age": random.uniform(65, 85, people)[person] + time,
        "sex": random.choice(["female", "male"], people)[person],
        "education": random.integers(9, 20, people)[person],
        "channel": "alexa",
    }
    parts, names = [pd.DataFrame(facts), pd.DataFrame(items, columns=ITEMS)], {}
    for block, width in (blocks or {}).items():
        names[block] = tuple(f"{block}_{number}" for number in range(width))
        values = np.where(person[:, None] % 2, measures(width), np.nan)
        parts.append(pd.DataFrame(values, columns=names[block]))
    return pd.concat(parts, axis=1), Schema(features=ITEMS, blocks=names)
