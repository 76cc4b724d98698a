"""How well the participant's voice is told from Alexa's. Voices and room are simulated."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np
from scipy.signal import fftconvolve

from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview import Answered, Event, Mode, Reply, State, step
from voxtrail_analytics.battery.interview.respondent import Respondent
from voxtrail_analytics.simulation import simulate_cohort
from voxtrail_analytics.speech.analysis import Clip
from voxtrail_analytics.speech.analyzer import Analyzer
from voxtrail_analytics.speech.audio import RATE, Samples
from voxtrail_analytics.speech.voice import Voice, synthesize_all
from voxtrail_skills.browser.speakers import Exchange, find_answer

# A form, Alexa's pace as a share of the voice's own, and the room's reverberation in seconds.
SESSIONS = (("A", 1.15, 0.25), ("C", 0.8, 0.5))
TOLERANCE = 0.1


def exchanges(form: str) -> Iterator[tuple[Reply, str]]:
    """Each question of a whole interview that is answered within a turn, with its answer."""
    battery, (person,), now = default_battery(), simulate_cohort(1), datetime.now(UTC)
    respond = Respondent(lambda item, part: person.speak(1, item, part, form, now), now)
    asked = step(battery, State(form=form, mode=Mode.PAIRED), Event.opened(now))
    while event := respond(asked):
        after = step(battery, asked.state, event)
        if any(isinstance(effect, Answered) for effect in after.effects):
            yield asked.reply, event.text
        asked = after


def voiced(texts: set[str], voice: Voice, pace: float) -> dict[str, Samples]:
    """Without their own silences, so that it is known where each starts and ends."""
    found = {}
    for text, sound in zip(texts, synthesize_all([*texts], voice, pace=pace), strict=True):
        audible = np.flatnonzero(abs(sound) > abs(sound).max() / 50)
        found[text] = sound[audible[0] : audible[-1]]
    return found


def silence(seconds: float) -> Samples:
    return np.zeros(round(seconds * RATE), np.float32)


def in_a_room(sound: Samples, reverberation: float, random: np.random.Generator) -> Samples:
    """Echoes 6 dB under the direct sound, and noise at -55 dBFS."""
    time = np.arange(round(reverberation * RATE)) / RATE
    response = random.normal(size=len(time)) * 10 ** (-3 * time / reverberation)
    response *= 0.5 / np.linalg.norm(response)
    response[0] = 1
    heard = fftconvolve(sound, response)[: len(sound)] / 2
    return (heard + random.normal(0, 10 ** (-55 / 20), len(sound))).astype(np.float32)


def main() -> None:
    analyzer, random = Analyzer(), np.random.default_rng(0)
    for form, pace, reverberation in SESSIONS:
        asked = list(exchanges(form))
        prompts = {s.spoken for reply, _ in asked for s in reply.segments if s.text}
        alexa = voiced(prompts, Voice.PROMPT, pace)
        person = voiced({said for _, said in asked}, Voice.MAN, 0.9)
        clips, gaps = [], []
        for reply, said in asked:
            blocks = [silence(random.uniform(0.3, 1))]
            for s in reply.segments:
                blocks += [silence(0.3), alexa[s.spoken]] if s.text else [silence(s.seconds)]
            end, wait = sum(map(len, blocks)) / RATE, random.uniform(0.4, 3)
            sound = np.concatenate([*blocks, silence(wait), person[said], silence(1)])
            clips.append(Clip(in_a_room(sound, reverberation, random)))
            gaps.append((end, end + wait))

        counts = dict.fromkeys(("right", "kept some of Alexa", "lost some answer", "refused"), 0)
        heard = analyzer.analyze(clips, features=())
        for (reply, said), found, (end, onset) in zip(asked, heard, gaps, strict=True):
            span = find_answer(Exchange(found.words, found.speech, found.seconds), reply, said)
            if span is None:
                outcome = "refused"
            elif span.start < end - TOLERANCE:
                outcome = "kept some of Alexa"
            else:
                outcome = "lost some answer" if span.start > onset + TOLERANCE else "right"
            counts[outcome] += 1
            if outcome != "right":
                print(f"  {outcome}: {reply.text!r}, {said!r} was heard as {found.text!r}")
        told = ", ".join(f"{name} {count}" for name, count in counts.items())
        print(f"Form {form}, pace {pace}, reverberation {reverberation} s: {told}.")


if __name__ == "__main__":
    main()
