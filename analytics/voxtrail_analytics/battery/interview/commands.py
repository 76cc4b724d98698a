"""Tells a command from an answer.

An utterance is a command only if it holds nothing but commands and courtesies: "oh, stop please,
I'm tired" stops, while "stop at the post office" is an answer.
"""

import re
from enum import StrEnum


class Command(StrEnum):
    """Each value is a way to say it, so a button or a built-in intent can send it as words."""

    YES = "yes"
    NO = "no"
    DONE = "that's all"
    NEXT = "next question"
    SKIP = "skip"
    DONT_KNOW = "I don't know"
    REPEAT = "repeat the question"
    PARDON = "pardon"
    WAIT = "let me think"
    HELP = "help"
    SLOWER = "slower"
    FASTER = "normal speed"
    WEARY = "I'm tired"
    FEEDBACK = "was that right"
    PAUSE = "pause"
    STOP = "stop"
    WITHDRAW = "I want to leave the study"


_ASK = (
    r"(?:(?:can|could|would|will) (?:you|we|i) (?:please )?|lets |youll have to "
    r"|(?:i want|id like|i would like|i need) to )?"
)
_IT = (
    r"(?: (?:it|that|this|them|those|you|(?:any|all) of (?:it|that|them)|them all|a (?:word|thing)"
    r"|(?:the|this|that|those) (?:last |first )?"
    r"(?:one|question|answer|words?|numbers?|list|sentence|part|bit)|what you said))?"
)
_CANT = r"(?:i )?(?:really |just |honestly )?(?:cant|cannot|can not|dont|do not)"
_MORE = r"(?:any ?more|any others?|anything else|the rest|the others)(?: of them| words)?"
_STUDY = r"(?:the|this|your) (?:research |memory )?(?:study|research|trial)"

# Written without apostrophes, as `plain` leaves an utterance. The first that fits wins.
PHRASES = {
    Command.WITHDRAW: rf"""
        (?:(?:i want|i wish|id like|i would like|i need) to |i )?
            (?:withdraw(?: my consent| me)?(?: from {_STUDY})?|(?:leave|quit|stop) {_STUDY}
            |drop out(?: of {_STUDY})?)
        |(?:(?:take|get|remove) me|i want) (?:out of|off|off of|from) {_STUDY}
        |i (?:dont|do not|no longer) want to (?:be in|do|be part of|take part in) {_STUDY}
            (?: any ?more)?
        """,
    Command.STOP: rf"""
        {_ASK}(?:stop|quit|exit|cancel)
            (?: it| this| here| the (?:interview|test|questions)| asking(?: me)?(?: questions)?)?
        |good ?bye|bye|ive had enough|leave me alone|shut up|go away
        |i (?:dont|do not) want to (?:do this|do|go on|continue|carry on)(?: any ?more)?
        """,
    Command.PAUSE: rf"""
        {_ASK}(?:pause(?: it| the (?:interview|test))?|(?:take|have) a (?:break|rest)
            |(?:do|finish) (?:this|it) (?:later|tomorrow|another (?:time|day)))
        |i need a (?:break|rest)|(?:someones|someone is|theres someone) at the door
        |(?:the|my) phone(?:s| is) ringing|(?:ill|i will) be right back
        |i (?:need|have) (?:to (?:go to|use) )?the (?:bathroom|toilet|restroom)
        """,
    Command.DONE: rf"""
        (?:thats|that is) (?:about )?(?:all|it|everything|the lot)
            (?: (?:that )?i (?:can )?(?:remember|recall|think of|know|have|got|do)| ive got)?
        |(?:(?:im|i am|all|ive|i have) )?(?:done|finished)|no more|no others|nothing(?: else| more)?
        |none|{_CANT} (?:think of|remember|recall|know|have) {_MORE}
        """,
    Command.DONT_KNOW: rf"""
        {_CANT} (?:really )?(?:know|remember|recall|think)(?: of)?{_IT}(?: any| anything)?
        |(?:i )?dunno|(?:i have |ive |ive got )?no (?:idea|clue)
        |i (?:havent|dont have) (?:got )?(?:a clue|the (?:faintest|foggiest)(?: idea)?)
        |(?:im |i am )?not sure|i (?:forget|forgot)|(?:ive|i have) forgotten|beats me
        """,
    Command.NEXT: rf"""
        {_ASK}(?:(?:go (?:on )?to )?(?:the )?next(?: question| one)?|move on)
        """,
    Command.SKIP: rf"{_ASK}(?:skip|pass){_IT}|i pass|id rather not(?: say| answer)?",
    Command.PARDON: rf"""
        (?:(?:i )?beg your )?pardon(?: me)?|what|huh|eh|sorry|excuse me|come again|say what
        |what(?:s| was) that|what did (?:you|she|it) say|{_ASK}speak (?:up|louder)|louder
        |i missed{_IT}
        |(?:i )?(?:didnt|did not|cant|cannot|can not|couldnt|could not) (?:quite )?
            (?:hear|catch|get){_IT}(?: very well| properly| clearly)?
        """,
    Command.REPEAT: rf"""
        {_ASK}(?:repeat{_IT}|(?:say|read|hear){_IT} (?:again|one more time))
        |again|once more|one more time|start (?:over|again)|go back
        |what (?:was|is|were) the (?:question|words|numbers|sentence)
        """,
    Command.HELP: r"""
        help(?: me)?|i need help|what can i say|i (?:dont|do not|didnt) understand(?: the question)?
        |what (?:do i|should i|am i supposed to) (?:do|say)|what do you mean|im confused
        |who (?:is this|are you)|whats (?:going on|this (?:for|about))
        """,
    Command.SLOWER: rf"""
        {_ASK}(?:(?:speak |talk |go )?(?:a (?:bit|little) )?(?:slower|more slowly)|slow down)
        |(?:thats |that was |youre (?:going |talking )?)?too fast
        """,
    Command.FASTER: rf"normal speed|{_ASK}(?:(?:speak|talk|go) faster|speed up)|too slow",
    Command.WEARY: r"""
        (?:im|i am) (?:so |very |too |getting )*(?:tired|frustrated|nervous|upset|exhausted)
        |(?:this is|its|thats|it is) (?:so |too |very |really )?(?:hard|difficult|stupid|silly)
        |too hard|i cant do (?:this|it|that)|i give up|im no good at (?:this|these|numbers|math)
        |i feel (?:so )?(?:stupid|silly)|my memory is (?:so )?(?:bad|terrible|awful)
        |how (?:much longer|many more)(?: is (?:this|it))?
        """,
    Command.FEEDBACK: r"""
        (?:was|is) (?:that|it|this) (?:right|correct|wrong)|did i (?:pass|get (?:it|that) right)
        |how (?:did i do|am i doing)|what(?:s| is| was) (?:my score|the answer)|am i right
        |(?:can you )?give me a (?:hint|clue)
        """,
    Command.WAIT: r"""
        let me (?:think|see)|lets see|(?:hold|hang) on(?: a (?:moment|minute|second))?
        |(?:wait|just|give me) a (?:moment|minute|second|sec)|one (?:moment|second)|wait
        |im (?:still )?thinking|um+|uh+|er+m?|hm+|oh|well|oh (?:boy|my|dear)|gosh
        |(?:my )?goodness(?: me)?|hello|are you (?:still )?there
        |thats a (?:hard|tough|good) (?:one|question)
        """,
    Command.YES: r"""
        yes|yeah|yep|yup|sure|ok|okay|all right|alright|(?:im |i am )?ready|go ahead|continue
        |resume|carry on|go on
        """,
    Command.NO: r"no|nope|nah|not really|i dont think so",
}
_COMMAND = re.compile(
    "|".join(
        f"(?P<{command.name}>{''.join(line.strip() for line in phrases.splitlines())})"
        for command, phrases in PHRASES.items()
    )
)
# Beside a command these add nothing, though a few are commands by themselves.
_COURTESY = re.compile(
    r"alexa|please|thanks|thank you|(?:im )?(?:so )?sorry|im afraid|dear|just|and|but|so|ok|okay"
    r"|um+|uh+|er+m?|hm+|oh|well|gosh|boy|i (?:think|guess)|(?:right |for )?now|(?:for )?today"
    r"|for me|a (?:bit|little)|at all"
)
# Of several commands in one breath the first of these wins, and otherwise the last one said.
_PRESSING = (
    *(Command.WITHDRAW, Command.STOP, Command.PAUSE),
    *(Command.SKIP, Command.NEXT, Command.PARDON, Command.SLOWER, Command.REPEAT),
)
LONGEST_COMMAND = 20  # words

_LEAD_IN = re.compile(r"^(?:(?:alexa|oh|um|uh(?! huh)|well|hello|(?:ok|okay|yeah|yes)(?= no\b)) )+")
_NO = re.compile(
    r"(?:no|nope|nah|not|never|nobody|later|(?:i am|im|i do|i have|it is|its|thats|i think) not"
    r"|i (?:dont|havent|didnt|couldnt|cant)|(?:im |i am )?(?:alone|by myself)|just me)\b"
)
_YES = re.compile(
    r"(?:yes|yeah|yep|yup|sure|ok|okay|all right|alright|of course|certainly|absolutely|correct"
    r"|speaking|ready|go ahead|please do|thats (?:me|right)|its me|this is (?:he|she)|uh huh"
    r"|mm hmm|i do)\b"
    r"|(?:i (?:am|have|did|could|can|think so|(?:suppose|guess)(?: so)?)|it is|they are|you are"
    r"|im ready)(?: indeed| yes)?$"
)
# Agreement to an invitation. To "Have you been unwell?" some of these mean no.
_WILLING = re.compile(
    r"(?:i dont (?:mind|see why not)|why not|no problem|not a problem|lets (?:go|do it|start|begin)"
    r"|(?:thats |im )?fine|(?:im|i am) happy|go on|carry on)\b"
)
_STAYING = re.compile(
    r"(?<!dont want to )\b(?:stay|carry on|continue|keep going|go ahead|ready)\b"
    r"|\b(?:just|only) (?:for )?(?:today|now)\b"
)


def plain(text: str) -> str:
    """Lower-case words with single spaces between, and no punctuation."""
    return " ".join(re.findall(r"\w+", re.sub(r"['\u2019]", "", text.lower())))


def find_command(text: str) -> Command | None:
    words = plain(text).split()
    if len(words) > LONGEST_COMMAND:
        return None
    found = _commands_in(words)
    if not found:  # "um" and "sorry", with nothing but courtesies beside them
        singly = [_one_command(word) for word in words] if found == [] else []
        return _one_command(" ".join(words)) or next(filter(None, reversed(singly)), None)
    if Command.DONT_KNOW in found:  # "I don't know, next question" is an answer, not a skip
        found = [command for command in found if command not in (Command.SKIP, Command.NEXT)]
    return next((command for command in _PRESSING if command in found), found[-1])


def _one_command(words: str) -> Command | None:
    match = _COMMAND.fullmatch(words)
    return Command[match.lastgroup] if match and match.lastgroup else None


def _commands_in(words: list[str]) -> list[Command] | None:
    """The commands that, with courtesies, make up all of these words; None if there is more."""
    reached: dict[int, list[Command]] = {0: []}
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1) if start in reached else ():
            phrase = " ".join(words[start:end])
            # The first way to reach a word is kept, so "no idea" is never "no" and something.
            if _COURTESY.fullmatch(phrase):
                reached.setdefault(end, reached[start])
            elif command := _one_command(phrase):
                reached.setdefault(end, [*reached[start], command])
    return reached.get(len(words))


def yes_or_no(text: str) -> bool | None:
    """The sense of a reply to a closed question, as in "no, I'm alone"; None if it is neither."""
    if find_command(text) in (Command.DONT_KNOW, Command.PARDON, Command.REPEAT, Command.HELP):
        return None
    words = _LEAD_IN.sub("", plain(text))
    if _NO.match(words):
        return False
    return True if _YES.match(words) else None


def is_willing(text: str) -> bool | None:
    """The sense of a reply to an invitation, to which "I don't mind" is a yes."""
    return True if _WILLING.match(_LEAD_IN.sub("", plain(text))) else yes_or_no(text)


def confirms_withdrawal(text: str) -> bool | None:
    """ "Okay, let's carry on" is no withdrawal, though it starts like a yes."""
    if find_command(text) is Command.WITHDRAW:
        return True
    return False if _STAYING.search(plain(text)) else yes_or_no(text)
