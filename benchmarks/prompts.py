"""How many of the words and digits that the browser reads out the recogniser writes correctly.

It stands in for a listener, and makes mistakes of its own.
"""

import numpy as np
from num2words import num2words

from benchmarks.report import Report
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview.reply import STIMULUS_RATE
from voxtrail_analytics.speech.analysis import Clip, Expect
from voxtrail_analytics.speech.analyzer import Analyzer
from voxtrail_analytics.speech.audio import RATE
from voxtrail_skills.browser.voicing import say_sentences, say_words

GAP = np.zeros(RATE, np.float32)


def main() -> None:
    report, analyzer = Report(), Analyzer()
    lists = [form.words for form in default_battery().forms.values()] + [tuple("481592637")]
    words = [word for each in lists for word in each]
    for name, say in (("said alone", say_sentences), ("cut from a sentence", say_words)):
        sounds = dict(zip(words, say(words, STIMULUS_RATE), strict=True))
        read = [np.concatenate([x for word in each for x in (GAP, sounds[word])]) for each in lists]
        heard = analyzer.analyze([Clip(sound, Expect.WORDS) for sound in read], features=())
        missed = []
        for each, found in zip(lists, heard, strict=True):
            text = found.text.lower().replace(" ", "")
            missed += [
                w for w in each if w not in text and (w.isalpha() or num2words(w) not in text)
            ]
        report.note(f"Of {len(words)} stimuli {name}, written correctly", len(words) - len(missed))
        print(f"  missed: {', '.join(missed)}")
    report.finish()


if __name__ == "__main__":
    main()
