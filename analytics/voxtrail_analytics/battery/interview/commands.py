"""Tells a command from an answer.

A command is the whole utterance, give or take a courtesy at either end: "stop" stops, while
"stop at the post office" is an answer.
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
    r"(?:(?:can|could|would|will) (?:you|we|i) (?:please )?|(?:i want|id like|i need) to |lets )?"
)
_IT = (
    r"(?: (?:it|that|this|them|those|you|(?:the|this|that) (?:one|question|words?|numbers|list)))?"
)
_CANT = r"(?:i )?(?:really |just )?(?:cant|cannot|can not|dont|do not)"
_MORE = r"(?:any ?more|any others?|anything else|the rest|the others)"

# Written without apostrophes, as `plain` leaves an utterance. The first that fits wins.
PHRASES = {
    Command.WITHDRAW: r"""
        (?:(?:i want|i wish|id like|i would like|i need) to |i )?
            (?:withdraw(?: my consent| me)?(?: from {study})?|(?:leave|quit|stop) {study}
            |drop out(?: of {study})?)
        |(?:take|get|remove) me (?:out of|off|off of|from) {study}
        |i (?:dont|do not|no longer) want to (?:be in|do|be part of|take part in) {study}
            (?: any ?more)?
        """.replace("{study}", r"(?:the|this|your) (?:research |memory )?(?:study|research|trial)"),
    Command.STOP: rf"""
        {_ASK}(?:stop|quit|exit|cancel)(?: stop| it| now| this| here| the (?:interview|test))*
        |good ?bye|bye(?: bye)?|ive had enough|i dont want to (?:do this(?: any ?more)?|go on)
        """,
    Command.PAUSE: rf"""
        {_ASK}(?:pause(?: now| it| the (?:interview|test))?|(?:take|have) a (?:break|rest))
        |i need a (?:break|rest)|(?:someones|someone is|theres someone) at the door
        |the phone(?:s| is) ringing|(?:ill|i will) be right back
        """,
    Command.DONE: rf"""
        (?:no )?(?:i (?:think|guess) )?(?:thats|that is) (?:about )?(?:all|it|everything)
            (?: (?:that )?i (?:can )?(?:remember|recall|think of|know|have|got|do)| ive got)?
        |(?:(?:im|i am|all|ive|i have) )?(?:done|finished)|no more|no others|nothing(?: else| more)?
        |none|(?:no )?{_CANT} (?:think of|remember|recall|know|have) {_MORE}
        """,
    Command.DONT_KNOW: rf"""
        (?:no )?{_CANT} (?:really )?(?:know|remember|recall|think)
            (?: of)?{_IT}(?: any(?: of them)?| anything)?
        |(?:i )?dunno|(?:i have |ive |ive got )?no (?:idea|clue)|i havent (?:got )?a clue
        |(?:im |i am )?not sure|i (?:forget|forgot)|(?:ive|i have) forgotten|beats me
        """,
    Command.NEXT: rf"""
        {_ASK}(?:(?:go (?:on )?to )?(?:the )?next(?: question| one)?|move on)
        """,
    Command.SKIP: rf"{_ASK}(?:skip|pass){_IT}|i pass|id rather not(?: say| answer)?",
    Command.PARDON: rf"""
        (?:(?:i )?beg your )?pardon(?: me)?|what|huh|eh|sorry|excuse me|come again|say what
        |what was that|what did you say|{_ASK}speak (?:up|louder)|louder|i missed{_IT}
        |(?:i )?(?:didnt|did not|cant|cannot|couldnt) (?:quite )?(?:hear|catch|get){_IT}
        """,
    Command.REPEAT: rf"""
        {_ASK}(?:repeat{_IT}(?: again)?|(?:say|read|hear){_IT} (?:again|one more time))
        |again|once more|one more time|start (?:over|again)|go back
        |what (?:was|is|were) the (?:question|words|numbers)(?: again)?
        """,
    Command.HELP: r"""
        help(?: me)?|i need help|what can i say|i (?:dont|do not|didnt) understand(?: the question)?
        |what (?:do i|should i|am i supposed to) (?:do|say)|what do you mean|im confused
        """,
    Command.SLOWER: rf"""
        {_ASK}(?:(?:speak |talk |go )?(?:slower|more slowly)|slow down)
        |(?:thats |youre (?:going |talking )?)?too fast
        """,
    Command.FASTER: rf"normal speed|{_ASK}(?:(?:speak|talk|go) faster|speed up)|too slow",
    Command.WEARY: r"""
        (?:im|i am) (?:so |very |too |getting )?(?:tired|frustrated|nervous|upset|exhausted)
        |(?:this is|its|thats|it is) (?:so |too |very |really )?(?:hard|difficult|stupid|silly)
        |too hard|i cant do (?:this|it|that)|i give up|im no good at (?:this|these|numbers|math)
        |i feel (?:so )?(?:stupid|silly)|my memory is (?:so )?(?:bad|terrible|awful)
        """,
    Command.FEEDBACK: r"""
        (?:was|is) (?:that|it|this) (?:right|correct|wrong)|did i (?:pass|get (?:it|that) right)
        |how (?:did i do|am i doing)|what(?:s| is| was) (?:my score|the answer)|am i right
        """,
    Command.WAIT: r"""
        let me (?:think|see)|lets see|(?:hold|hang) on(?: a (?:moment|minute|second))?
        |(?:wait|just|give me) a (?:moment|minute|second|sec)|one (?:moment|second)|wait
        |im (?:still )?thinking|um+|uh+|er+m?|hm+|oh|well|oh (?:dear|boy|gosh|my)
        """,
    Command.YES: r"""
        yes|yeah|yep|yup|sure|ok|okay|all right|alright|(?:im |i am )?ready|go ahead|continue
        |resume|carry on|go on
        """,
    Command.NO: r"no|nope|nah|no no",
}

_BEFORE = r"(?:(?:alexa|please|oh|um|uh|well|okay|ok|sorry|im sorry|im afraid|just) )*?"
_AFTER = r"(?: (?:please|alexa|thanks|thank you|sorry|dear))*"
_COMMANDS = re.compile(
    _BEFORE
    + "(?:"
    + "|".join(
        f"(?P<{command.name}>{''.join(line.strip() for line in phrases.splitlines())})"
        for command, phrases in PHRASES.items()
    )
    + ")"
    + _AFTER
)
LONGEST_COMMAND = 100

_NO = re.compile(
    r"(?:no|nope|nah|not|never|nobody|later|(?:i am|im|i do|i have|it is|its|thats) not"
    r"|i (?:dont|havent|didnt|couldnt|cant)|(?:im |i am )?(?:alone|by myself)|just me)\b"
)
_YES = re.compile(
    r"(?:yes|yeah|yep|yup|sure|ok|okay|all right|alright|of course|certainly|correct|speaking"
    r"|ready|go ahead|thats (?:me|right)|its me|this is (?:he|she)|uh huh)\b"
    r"|(?:i (?:am|do|have|did|could|can|think so|suppose so|guess so)|it is|they are|im ready)$"
)


def plain(text: str) -> str:
    """Lower-case words with single spaces between, and no punctuation."""
    return " ".join(re.findall(r"\w+", re.sub(r"['\u2019]", "", text.lower())))


def find_command(text: str) -> Command | None:
    words = plain(text)
    match = _COMMANDS.fullmatch(words) if len(words) <= LONGEST_COMMAND else None
    return Command[match.lastgroup] if match and match.lastgroup else None


def yes_or_no(text: str) -> bool | None:
    """The sense of a reply to a closed question, as in "no, I'm alone"; None if it is neither."""
    if find_command(text) is Command.DONT_KNOW:
        return None
    words = re.sub(r"^(?:(?:alexa|oh|um|uh(?! huh)|well) )+", "", plain(text))
    if _NO.match(words):
        return False
    return True if _YES.match(words) else None
