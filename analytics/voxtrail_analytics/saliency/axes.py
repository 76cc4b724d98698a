"""The axes of the two maps: OVBM's sixteen biomarkers, and sixteen measured scores."""

from dataclasses import dataclass

from voxtrail_analytics.longitudinal.reliable import scales
from voxtrail_analytics.longitudinal.reliable.scales import COMPOSITE, DOMAINS, Composite, Domain

CHUNK_SECONDS = (2, 8, 14, 20)

SENSORY, BRAIN_OS = "Sensory stream", "Brain OS"
CORE, SYMBOLIC = "Cognitive core", "Symbolic models"


@dataclass(frozen=True)
class Axis:
    key: str
    module: str
    title: str
    meaning: str
    scale: scales.Scale | None = None  # the scores that fill it when no model does
    acoustic: str | None = None  # the acoustic measure that does so


def _items(key: str, title: str, *items: int, core: tuple[int, ...] = ()) -> Domain:
    return Domain(key, title, items, core or items)


def _in_order_asked(key: str, title: str, shares: range | list[int]) -> Composite:
    """Without audio there are no chunks, and the domains stand in for them."""
    return Composite(key, title, DOMAINS, tuple(shares), fewest=len(DOMAINS) // 2)


_DATE = scales.ORIENTATION
_STEPS = _items("procedure", "Everyday procedure", 18)
_COUNT = len(DOMAINS)

AXES = (
    Axis(
        "articulation",
        SENSORY,
        "Articulation",
        "Speed of speech between pauses; it stands in for OVBM's muscular biomarker.",
        acoustic="articulation_rate",
    ),
    Axis(
        "vocal_cords",
        SENSORY,
        "Vocal cords",
        "How clear the voice is, as against breathy or hoarse.",
        acoustic="harmonics_to_noise",
    ),
    Axis(
        "prosody",
        SENSORY,
        "Prosody",
        "How much the pitch moves; OVBM calls it sentiment, but it does not measure mood.",
        acoustic="pitch_variability",
    ),
    Axis(
        "respiratory",
        SENSORY,
        "Respiratory tract",
        "What a network trained on coughs hears in the voice.",
    ),
    *(
        Axis(
            f"chunks_{seconds}",
            BRAIN_OS,
            f"{seconds} s of speech",
            f"The voice model's verdict on stretches of {seconds} seconds.",
        )
        for seconds in CHUNK_SECONDS
    ),
    Axis(
        "context",
        CORE,
        "Context",
        "Placing oneself in time and in an everyday situation.",
        Composite("context", "The date and the procedure", (_DATE, _STEPS), (1, 1), fewest=1),
    ),
    Axis(
        "uniqueness",
        CORE,
        "Uniqueness",
        "Finding many different words.",
        scales.FLUENCY,
    ),
    Axis(
        "inference",
        CORE,
        "Inference",
        "Getting from clues to what was not said.",
        _items("inference", "Abstraction and naming", 10, 11, 12, 13, core=(11, 13)),
    ),
    Axis(
        "salience",
        CORE,
        "Salience",
        "Holding on to what was marked as important.",
        _items("salience", "The word list", 2, 3, 14, 15, core=(2, 3, 14)),
    ),
    Axis(
        "mean",
        SYMBOLIC,
        "Throughout",
        "The whole session, every stretch counting equally.",
        _in_order_asked("mean", "All domains, equally", [1] * _COUNT),
    ),
    Axis(
        "late",
        SYMBOLIC,
        "Late-weighted",
        "The whole session, later stretches counting more.",
        _in_order_asked("late", "All domains, later ones more", range(1, _COUNT + 1)),
    ),
    Axis(
        "early",
        SYMBOLIC,
        "Early-weighted",
        "The whole session, earlier stretches counting more.",
        _in_order_asked("early", "All domains, earlier ones more", range(_COUNT, 0, -1)),
    ),
    Axis(
        "ensemble",
        SYMBOLIC,
        "Overall",
        "The best summary at hand. OVBM does not name its fourth combination; this one is ours.",
        COMPOSITE,
    ),
)

_MEASURED: dict[str, dict[scales.Scale, str]] = {
    "Memory": {
        _items("first_trial", "First hearing", 2): "Words recalled after hearing the list once.",
        _items("second_trial", "Second hearing", 3): "Words recalled after hearing it again.",
        _items("free_recall", "Delayed recall", 14): "Words recalled some minutes later.",
        _items("recognition", "Recognition", 15): "Telling the list's words from new ones.",
    },
    "Attention": {
        _items("counting", "Counting back", 4): "Counting from twenty down to one.",
        _items("digits_forward", "Digits forward", 5): "Repeating strings of digits.",
        _items("digits_backward", "Digits backward", 6): "Reversing strings of digits.",
        _items("sevens", "Serial sevens", 7): "Subtracting seven again and again.",
    },
    "Language": {
        scales.REPETITION: "Saying back a phrase and a sentence.",
        scales.NAMING: "Naming things from a description.",
        _items("animals", "Animals", 16): "Different animals named in a minute.",
        _items("letter", "Letter fluency", 17): "Words with a given first letter in a minute.",
    },
    "General": {
        _DATE: "Knowing the day, month, year and weekday.",
        scales.ABSTRACTION: "Opposites, and what two things have in common.",
        _STEPS: "Describing the steps of an everyday task.",
        COMPOSITE: "Learning, attention, delayed recall and fluency together; alerts rest on it.",
    },
}
MEASURED_AXES = tuple(
    Axis(scale.key, module, scale.title, meaning, scale)
    for module, meanings in _MEASURED.items()
    for scale, meaning in meanings.items()
)
