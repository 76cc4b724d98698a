"""What the augmenters share: their settings, and edits that keep a sentence's times."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from numpy.random import Generator
from pydantic import Field, PositiveInt

from voxtrail_analytics.methods.corpus import Sentence
from voxtrail_analytics.methods.estimator import Context, Settings


class AugmentSettings(Settings):
    copies: int = Field(default=1, ge=1, le=100)
    """Of each training sample, by each augmenter."""
    share: float = Field(default=0.1, gt=0, le=1)
    """Of each sentence's words to change, and at least one."""
    wordnet: Path = Path("/usr/share/wordnet")
    """The folder of WordNet's database files, for synonyms."""
    vectors: Path | None = None
    """A file of counter-fitted word vectors, for neighbours."""
    similarity: float = Field(default=0.8, ge=0, le=1)
    """The least cosine of a neighbour."""
    candidates: PositiveInt = 50
    """How many of the nearest or likeliest words a new one is drawn from."""
    masked_model: str = "FacebookAI/roberta-base"
    """For swap, insert, merge and masked-lm."""
    chat_model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    """For paraphrase. It runs on this machine."""
    instruction: str = (
        "Please write another paragraph using the speaking style of the following paragraph."
    )
    """What the chat model is asked."""


class Rewriter(ABC):
    def __init__(self, settings: AugmentSettings, context: Context) -> None:
        self.settings, self.context = settings, context

    def source(self) -> object:
        """Changes whenever the files that it draws on do."""
        return None

    @abstractmethod
    def rewrite(self, sentences: Sequence[Sentence], random: Generator) -> Sequence[Sentence]: ...

    def edits_in(self, sentence: Sentence) -> int:
        return max(1, round(self.settings.share * len(sentence.words)))


@dataclass(frozen=True, order=True)
class Edit:
    """One word in the place of `words[start:stop]`, which may be none."""

    start: int
    stop: int
    word: str


def edited(sentence: Sentence, edits: Sequence[Edit]) -> Sentence:
    """The edits must not overlap. A new word takes the time of those that it replaces."""
    words, times = list(sentence.words), list(sentence.word_times)
    for edit in sorted(edits, reverse=True):
        place = slice(edit.start, edit.stop)
        words[place] = [edit.word]
        if old := sentence.word_times:
            begins = old[edit.start][0] if edit.start < len(old) else old[-1][1]
            times[place] = [(begins, old[edit.stop - 1][1] if old[place] else begins)]
    return replace(sentence, words=tuple(words), word_times=tuple(times))
