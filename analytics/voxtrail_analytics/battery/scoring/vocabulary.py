"""What people say around an answer. Words are lower case, without apostrophes."""

from enum import StrEnum


class Aside(StrEnum):
    """Why words are no part of the answer. The value is the reason shown beside them."""

    FILLER = "filler"
    WAKE_WORD = "wake word"
    NOTE = "transcriber's note"
    ECHO = "echo of the instruction"
    SKIP = "asks to skip"
    COMMAND = "command"
    DONE = "says that is all"
    DONT_KNOW = "does not know"
    NOT_HEARD = "did not hear"
    REMARK = "a remark in passing"


def phrases(text: str) -> list[tuple[str, ...]]:
    return [tuple(phrase.split()) for phrase in text.split(",")]


def all_of(starts: str, ends: str) -> str:
    return ",".join(f"{start} {end}" for start in starts.split(",") for end in ends.split(","))


_CANNOT = all_of(
    "i dont, i do not, i cant, i cannot, i can not, i couldnt, dont, do not, cant, cannot, couldnt",
    "know, remember, recall, really know, really remember, really recall",
)

ANYWHERE = {
    Aside.FILLER: """
        um, umm, uh, uhh, uhm, er, erm, err, ah, eh, hm, hmm, mm, mmm, oh, ooh, well, okay, ok,
        alright, all right, gosh, gee, geez, golly, please, thanks, thank you, you know,
        you see, i think, i guess, i believe, i suppose, i feel like, let me see, let me think,
        lets see, oh dear, oh my, oh boy, oh god, oh man, dear me, my dear, my goodness,
        goodness, bear with me, hold on, hang on, a second, a minute, a moment, wait a second,
        wait a minute, wait a moment, one moment, for example, for instance, for sure, for now,
        in fact, first of all, so far, of course, guess not, think not, afraid not, no problem,
        i already said, i said, go on, hello, here goes, here we go, no doubt, no doubt about it,
        no question, no question about it, good heavens, good lord, good grief, good gracious,
        i would say, id say, i would think, id think, i should think, i want to say, i feel they,
        i feel theyre, i feel that, what can i say, one second, one sec, one minute""",
    # Each holds a word that would otherwise earn a point somewhere.
    Aside.REMARK: all_of("thats, this is, thats a, thats so, thats too, too", "hard, good")
    + """,
        hard one, hard question, hard to say, hard to tell, good question, good one, no good at,
        any good at, to mind, my mind, never mind, make sense, cant bear,
        cannot bear, my kids, our kids, the kids, was a kid, as a kid, failing me, fails me,
        ill say""",
    Aside.WAKE_WORD: "alexa, hey alexa",
    Aside.NOTE: "no response, no answer, inaudible, unintelligible",
    Aside.SKIP: """
        next question, next one, skip this, skip that, skip it, skip this one, skip that one,
        skip this question, skip the question, move on, ill pass, i pass""",
    Aside.COMMAND: """
        repeat the question, repeat that, repeat it, say that again, say it again, pardon,
        pardon me, i beg your pardon, excuse me, come again, what was that, what did you say,
        slow down, speak up, speak louder, talk louder, speak slower, talk slower,
        speak more slowly, one more time""",
    Aside.NOT_HEARD: all_of(
        "didnt, did not, cant, cannot, can not, couldnt, could not",
        "hear, catch, quite hear, quite catch, make out",
    )
    + ", my hearing aid, my hearing aids, hard of hearing",
    Aside.DONE: """
        thats all, that is all, thats it, thats about it, thats everything, im done, i am done,
        im finished, i am finished, no more, nothing else, no others, cant think of any more""",
    Aside.DONT_KNOW: _CANNOT
    + """,
        dunno, no idea, no clue, not a clue, not sure, not really sure, not certain, i forget,
        i forgot, ive forgotten, i have forgotten, cant think, cannot think, i give up,
        beats me, havent a clue, havent got a clue, cant do it, cant do that, cant do this,
        couldnt tell you, none of them, what words, what list, cant say, no sense,
        drawing a blank, the faintest, the foggiest, all gone, gone blank, mind is blank,
        my mind is blank, my minds blank, nothing comes to mind, tip of my tongue, not a single one,
        cant do sums, cant do math, cant do maths, cant do arithmetic""",
}

# These are ordinary words unless they are the whole turn.
ALONE = {
    Aside.SKIP: "next, skip, pass",
    Aside.COMMAND: "repeat, again, what, huh, sorry, im sorry, help, stop, pause, cancel, louder",
    Aside.DONE: "done",
    Aside.DONT_KNOW: "none, nothing, not one",
}

# After these the next answer replaces the last. The soft ones may be only a pause for thought.
SOFT_CORRECTIONS = phrases("wait, sorry, oops, actually")
CORRECTIONS = SOFT_CORRECTIONS + phrases(
    "no, nope, i mean, i meant, or rather, make that, scratch that, correction, thats wrong,"
    "thats not right"
)
NEGATIONS = frozenset(["not", "isnt", "wasnt", "arent", "werent", "wouldnt"])
ARTICLES = frozenset(["a", "an", "the"])

# Words of the talk around an answer. They are never intrusions, and never an answer by themselves.
CHATTER = frozenset(
    """
    a about actually after again ago ah all almost already also although always am an and
    another answer any anymore anything anyway are arent around as ask asked at away back bad be
    because been before beginning being believe best better bit both but by call called came can
    cannot cant certainly come comes coming could couldnt course couple dear definitely did
    didnt difficult do does doesnt doing done dont down each earlier either else end enough even
    ever every everything few first for forget forgot from gave get gets getting give go goes
    going gone gonna good got guess had hard has have havent having he hear heard hed her here
    hes him his how i id if ill im in into is isnt it itd its ive just keep kind kinds know last
    least left let lets like list little long lost lot lots made make many may maybe me mean
    meant memory mentioned middle might mind more most much must my myself name names need never
    next no none nope not nothing now of off often on once one ones only oops or other others
    our out over perhaps possibly pretty probably question quite rather really recall remember
    rest right said same say saying says second see seem seems she shes should since so some
    somebody someone something sometimes somewhere sorry sort still stuff such sure take talking
    tell terrible than that thatd thats the their them then there theres these they theyd theyre
    thing things think thinking this those though thought through time to today told too tried
    try trying two three type types up us used very wait want was wasnt way we went were werent
    what whatever whats when where whether which while who why will with without wont word words
    would wouldnt wrong yeah yep yes yet you youd your youre youve alike common similar
    """.split()  # noqa: SIM905
)
