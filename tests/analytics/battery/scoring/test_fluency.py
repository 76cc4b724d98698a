import pytest

from benchmarks import scoring as accuracy
from tests.support import needs
from tests.support.scoring import outcome, reasons, score


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Cat, dog, wait, horse.", 3),
        ("cat or dog no horse", 3),
        ("cat dog not dog", 1),
        ("cow bull calf", 3),
        ("ant trout dodo poodle tyrannosaurus", 5),
        ("unicorn beef fido dragon man pet", 0),
        ("guinea pig sea lion polar bear", 3),
        ("guinea pig pig", 2),
        ("tiger cat", 2),
        ("cat fish", 2),
        ("tiger shark", 1),
        ("lion tiger shark", 3),
        ("dolphin tiger shark", 2),
        ("lion, tiger shark, whale", 3),
        ("shark dolphin whale shark", 3),
        ("tiger, shark", 2),
        ("tiger | shark", 2),
        ("blue jay bluejay", 1),
        ("mouse mice wolves wolf geese goose oxen ox cows cow", 5),
        ("hippo hippopotamus", 1),
        ("grizzly bear grizzly", 1),
        ("dog brown dog big dog", 1),
        ("bear black bear", 2),
        ("bird fish", 2),
        ("bird robin fish", 2),
        ("dog poodle", 2),
        ("elk dear bare hair hoarse links mousse", 7),
        ("zebra new lion you sheep aunt be wasp", 8),
        ("cat you know dog oh dear", 2),
        ("cat what do you call it dog it would be a horse", 3),
        ("I have a dog", 1),
        ("I can't think of any animals", "dont_know"),
    ],
)
def test_animals(said, expected):
    assert outcome(16, said) == expected


def test_errors_are_reported_apart():
    result = score(16, "cat cats table unicorn zorblax bird robin")
    assert result.value == 2
    wanted = {
        "repetitions": 1,
        "intrusions": 1,
        "rule_breaks": 1,
        "unrecognised": 1,
        "lenient_count": 3,
    }
    assert wanted.items() <= result.measures.items()


def test_clusters_and_switches():
    measures = score(16, "cow pig sheep, shark whale, eagle").measures
    assert (measures["switches"], measures["cluster_size"]) == (2, 1)


def test_rarer_animals_lower_the_word_frequency():
    common, rare = (
        score(16, said).measures["word_frequency"] for said in ("dog cat", "okapi tapir")
    )
    assert common > rare + 2


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Fish, farm, fall, fire.", 4),
        ("fish fishes fishing", 1),
        ("fishing fished", 1),
        ("fish fisherman", 2),
        ("foot feet fast faster", 3),  # "feet" may have been "feat"
        ("fee feed fore forest", 4),
        ("phone photo", 0),
        ("France Friday February five fifty 15", 0),
        ("Frank Ford", 2),
        ("four", 1),
        ("4", 1),
        ("fair fair", 2),
        ("fair fare fair", 2),
        ("flower flour", 2),
        ("fun fun", 1),
        ("for from forget first", 4),
        ("fun, I forget, that's it for me", 1),
        ("words beginning with f um f fun", 1),
        ("foot ball football", 1),
        ("fun fog not fog", 1),
        ("f*** fun", 2),
        ("finished", 1),
    ],
)
def test_letter(said, expected):
    assert outcome(17, said) == expected


def test_each_rule_break_is_named():
    assert reasons(score(17, "fish fishing phone France five fzzt")) == {
        "fish": "begins with F",
        "fishing": "rule break: a form of fish",
        "phone": "rule break: not spelled with F",
        "France": "rule break: a name",
        "five": "rule break: a number",
        "fzzt": "unrecognised",
    }


@pytest.mark.parametrize("name", accuracy.SETS)
def test_real_lists_are_recognised_with_or_without_punctuation(name):
    needs.dataset(name)
    lists = accuracy.animal_lists(name)
    assert len(accuracy.unrecognised(lists)) <= 0.02 * sum(map(len, lists))
    assert len(accuracy.changed_by_joining(lists)) < 0.05 * len(lists)


def test_switches_agree_with_peoples_own_marks_better_than_chance():
    needs.dataset("fluency-lundin-switches")
    ours, chance, never = accuracy.switch_agreement(shuffles=10)
    assert ours > max(chance, never) + 0.1
