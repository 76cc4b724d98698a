"""Before the first item: willingness, hearing, and what else might explain a poor session."""

from voxtrail_analytics.battery.interview import asking
from voxtrail_analytics.battery.interview.commands import Command, is_willing, yes_or_no
from voxtrail_analytics.battery.interview.draft import MAX_MISSES, Draft
from voxtrail_analytics.battery.interview.reply import Then, stimuli
from voxtrail_analytics.battery.interview.state import Outcome, Stage, Step
from voxtrail_analytics.battery.scoring import said_back

QUESTIONS = {
    Stage.WILLING: "Are you happy to go ahead?",
    Stage.AIDS: "Do you use hearing aids?",
    Stage.AIDS_WORN: "Are you wearing them now?",
    Stage.UNWELL: "Have you been unwell in the last few days?",
    Stage.HELPER: "Is someone there helping you today?",
}
OTHER_WORD = "And the other word?"
DECLINED = "That's quite all right. Come back whenever it suits you. Goodbye."


def welcome(draft: Draft) -> Step:
    state = draft.state
    if state.practice:
        draft.say("This is just a practice. It takes about two minutes, and nothing is scored.")
    else:
        draft.say("Today's questions take about fifteen minutes.")
        draft.say("Nobody gets them all, so just do your best.")
    if draft.by_voice:
        draft.say("At any time, you can say: repeat, skip, or stop.")
        draft.say("If I stop listening, open me again and we'll carry on.")
    draft.breathe()
    return _go_to(draft, Stage.SOUND if state.practice else Stage.WILLING)


def ask(draft: Draft) -> Step:
    if draft.state.stage is not Stage.SOUND:
        return draft.ask_yes_or_no(QUESTIONS[draft.state.stage])
    if not draft.by_voice:
        # The words would not be known in time to act on them.
        return draft.ask_yes_or_no("Can you hear me clearly?")
    draft.state.turns = ()
    draft.say("Please say these two words back to me.")
    draft.segments += stimuli(_sound_words(draft), 1.5)
    return draft.reply(
        Then.ANSWER,
        reprompt="Say the two words back to me. If you didn't hear them, say: pardon.",
        display="Say the two words back to me.",
    )


def hear(draft: Draft, words: str, command: Command | None) -> Step:
    state = draft.state
    tried = command in (None, Command.PARDON, Command.DONT_KNOW) or state.turns
    if state.stage is Stage.SOUND and words and tried:
        return _check_sound(draft, words)
    if command in (Command.REPEAT, Command.PARDON):
        return ask(draft)
    if (
        command in (Command.SKIP, Command.NEXT, Command.DONT_KNOW)
        and state.stage is not Stage.WILLING
    ):
        return _move_on(draft, None)

    agreed = is_willing(words) if state.stage is Stage.WILLING else yes_or_no(words)
    if state.stage is Stage.SOUND and agreed is not None:
        return ask(draft) if agreed and draft.by_voice else _check_sound(draft, words)
    if agreed is None:
        state.misses += 1
        if state.misses < MAX_MISSES:
            draft.say("Sorry, I just need a yes or a no." if words else "Sorry, I missed that.")
            return ask(draft)
    return _move_on(draft, agreed)


def wait(draft: Draft) -> Step:
    draft.say("Take your time.")
    return ask(draft)


def _move_on(draft: Draft, agreed: bool | None) -> Step:
    """Note the reply, unless there was none to note, and put the next question."""
    state = draft.state
    match state.stage:
        case Stage.WILLING if not agreed:
            return draft.end(Outcome.DECLINED, DECLINED)
        case Stage.WILLING:
            draft.say("Thank you. First, a few quick checks.")
            return _go_to(draft, Stage.AIDS)
        case Stage.AIDS if agreed:
            state.note("hearing_aids", "used")
            draft.say("Please put them in if you can.")
            return _go_to(draft, Stage.AIDS_WORN)
        case Stage.AIDS | Stage.AIDS_WORN:
            if agreed is not None:
                without = "none" if state.stage is Stage.AIDS else "not worn"
                state.note("hearing_aids", "worn" if agreed else without)
            return _go_to(draft, Stage.SOUND)
        case Stage.SOUND if not state.practice:
            return _go_to(draft, Stage.UNWELL)
        case Stage.UNWELL:
            if agreed is not None:
                state.note("unwell", agreed)
            draft.say("I'm sorry to hear that. I've made a note." if agreed else "")
            return _go_to(draft, Stage.HELPER)
        case Stage.HELPER:
            if agreed is not None:
                state.note("helper_present", agreed)
            draft.say("They're welcome to stay, but no hints, please." if agreed else "All right.")
            draft.say("Please keep the room quiet, and don't write anything down or look it up.")
    if draft.by_voice:
        draft.say("When I ask for more and you have no more, just say: that's all.")
    draft.say("Let's begin.")
    state.stage, state.misses, state.turns = Stage.QUESTIONS, 0, ()
    return asking.ask(draft)


def _go_to(draft: Draft, stage: Stage) -> Step:
    draft.state.stage, draft.state.misses = stage, 0
    if stage is Stage.SOUND and draft.by_voice and not draft.battery.hearing_words:
        return _move_on(draft, None)
    if stage is Stage.SOUND:
        draft.say("Let's check the sound.")
    return ask(draft)


def _sound_words(draft: Draft) -> tuple[str, ...]:
    """A fresh pair for the second try, if the battery has one."""
    words = draft.battery.hearing_words
    return words[-2:] if "hearing_check" in draft.state.conditions else words[:2]


def _check_sound(draft: Draft, words: str) -> Step:
    state = draft.state
    second_try = "hearing_check" in state.conditions
    if draft.by_voice:
        earlier, state.turns = [said for _, said in state.turns], ()
        said = " ".join([*earlier, words])
        caught = [said_back(draft.battery, word, said) for word in _sound_words(draft)]
        if not earlier and any(caught) and not all(caught):
            state.turns = ((0, words),)  # a pause between the two words ends Alexa's turn
            draft.say(OTHER_WORD)
            return draft.reply(Then.ANSWER, reprompt=OTHER_WORD, display=OTHER_WORD)
        heard = all(caught)
    else:
        heard = bool(yes_or_no(words))
    if heard:
        passed = "passed" if draft.by_voice else "said they could hear"
        state.note("hearing_check", f"{passed} at the second try" if second_try else passed)
        draft.say("Thank you.")
        return _move_on(draft, None)
    state.note("hearing_check", "failed")
    state.slow = True
    if second_try:
        draft.say("Thank you. If I'm hard to hear, turn up the volume, and ask me to repeat.")
        return _move_on(draft, None)
    draft.say("I'll speak a little slower and louder.")
    return ask(draft)
