"""A simulated corpus with a planted difference, to check that a method can learn at all.

Everyone describes a kitchen in sentences of the same length. The impaired mostly put fillers and
vague words where the others name things. Each person also has a habit of speech, which a method
could learn only if their visits crossed the folds.
"""

from dataclasses import replace

import numpy as np

from voxtrail_analytics.methods.corpus import Corpus, Sample, Sentence

_PRECISE = (
    ("the mother", "the boy", "the girl", "the woman", "her son", "his sister"),
    ("dries", "takes", "holds", "drops", "washes", "wants"),
    ("a plate", "a cookie", "the stool", "the jar", "a towel", "the cups"),
)
_VAGUE = (
    ("uh somebody", "um she", "that one", "uh he", "um they", "er someone"),
    ("does", "has", "gets", "did", "got", "had"),
    ("uh something", "that thing", "some stuff", "um whatever", "those things", "er that"),
)
_HABITS = ("well", "now", "so", "and", "then", "here", "okay", "look", "also", "oh", "yes", "see")
_VAGUENESS = (0.1, 0.9)  # the share of phrases, for each label


def generate(
    people: int = 40, *, visits: int = 1, sentences: int = 3, changing: float = 0, seed: int = 0
) -> Corpus:
    """Half of the people start impaired. The share `changing` cross over at their last visit."""
    random = np.random.default_rng(seed)
    samples = []
    for number in range(people):
        person, habit = f"{number:03}", str(random.choice(_HABITS))
        for visit in range(visits):
            crossed = visit == visits - 1 and number < changing * people
            label = (number + crossed) % 2
            said = tuple(_sentence(habit, label, random) for _ in range(sentences))
            samples.append(Sample(f"{person}-{visit}", person, visit, label, said))
    return Corpus(tuple(samples), simulated=True)


def shuffle_by_person(corpus: Corpus, seed: int = 0) -> Corpus:
    """Each person takes the labels of another who has as many visits."""
    random = np.random.default_rng(seed)
    visits: dict[str, list[Sample]] = {}
    for position in corpus.panel.session:
        visits.setdefault(corpus.samples[position].person, []).append(corpus.samples[position])
    labels = {}
    for count in sorted(set(map(len, visits.values()))):
        alike = [each for each in visits.values() if len(each) == count]
        for own, other in zip(alike, random.permutation(len(alike)), strict=True):
            labels |= {a.id: b.label for a, b in zip(own, alike[other], strict=True)}
    return replace(corpus, samples=tuple(replace(s, label=labels[s.id]) for s in corpus.samples))


def _sentence(habit: str, label: int, random: np.random.Generator) -> Sentence:
    phrases = [
        str(random.choice(vague if random.random() < _VAGUENESS[label] else precise))
        for precise, vague in zip(_PRECISE, _VAGUE, strict=True)
    ]
    return Sentence((habit, *" ".join(phrases).split()))
