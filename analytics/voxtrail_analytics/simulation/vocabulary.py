"""The words that simulated people know. Kept apart from the scorers' lexicons on purpose."""


def _list(text: str) -> tuple[str, ...]:
    return tuple(word.replace("_", " ") for word in text.split())


# Groups as people run through them, each with its most familiar members first.
ANIMALS = (
    _list("dog cat rabbit hamster guinea_pig parakeet goldfish gerbil ferret"),
    _list("cow horse pig sheep goat chicken duck donkey turkey goose mule llama"),
    _list("lion tiger elephant giraffe zebra hippo rhinoceros leopard cheetah hyena gazelle camel"),
    _list("deer bear fox wolf squirrel raccoon skunk moose beaver chipmunk elk coyote possum"),
    _list("monkey gorilla chimpanzee orangutan baboon lemur"),
    _list("whale dolphin shark seal walrus otter octopus salmon trout lobster crab"),
    _list("eagle robin hawk owl sparrow crow cardinal pigeon penguin ostrich flamingo"),
    _list("snake alligator crocodile turtle lizard frog toad iguana"),
    _list("mouse rat mole bat gopher porcupine"),
    _list("kangaroo koala panda platypus wombat"),
    _list("spider bee ant butterfly beetle mosquito"),
)
# People run through words that begin alike.
F_WORDS = (
    _list("fast farm face fall family fat fan fact factory fame fancy false fabric father favor"),
    _list("fish fire find finger fine fight field file film finish fix fig fit"),
    _list("food foot fox fork fog forest follow fold fool force forget fortune foam"),
    _list("fun funny full fur future fuel fudge funnel furniture fuss"),
    _list("flower fly flag floor flat flame flood float flute flip flock flavor"),
    _list("friend fruit frog free fresh front frame frost fry freeze fringe"),
    _list("feather feel fence fever fear feast fellow ferry fern festival"),
)
F_RULE_BREAKS = _list("phone Florida fifty France photo")
# Concrete nouns that are on no form's list.
INTRUSIONS = _list("table window garden pencil butter river bottle kitchen doctor piano letter")
WRONG_GUESSES = ("a whatchamacallit", "a gadget", "a doodad", "a contraption")
DONT_KNOW = ("I don't know", "I don't remember", "I can't remember", "I have no idea")

PROCEDURE = {
    "packing": (
        "wrap it up nicely",
        "find a box that it fits in",
        "pack it with some newspaper so nothing breaks",
        "put it in a carton and tape it shut",
    ),
    "addressing": (
        "write the address on the front",
        "stick a label on with their name",
        "look up their address in my little book and print it clearly",
    ),
    "paying": (
        "have it weighed and pay whatever it costs",
        "put enough stamps on it",
        "buy the postage",
    ),
    "carrier": (
        "take it down to the post office",
        "hand it over to the courier",
        "drop it in the mail",
    ),
}
PROCEDURE_OPENINGS = (
    "think about what they would like and go and get it",
    "go to the store and pick out something nice",
    "choose the present and write a little note to go with it",
)
PROCEDURE_ASIDES = (
    "my daughter usually helps me with this sort of thing",
    "I did this last winter for my grandson",
    "I always leave it too late of course",
    "I would call a few days later to hear whether it got there",
    "it is a lot more trouble than it used to be",
)

HOMOPHONES = {
    "two": "to",
    "four": "for",
    "eight": "ate",
    "deer": "dear",
    "bear": "bare",
    "horse": "hoarse",
    "flower": "flour",
    "sailor": "sailer",
    "lighthouse": "light house",
    "teapot": "tea pot",
}
MISHEARD = {
    "sixteen": "sixty",
    "fifteen": "fifty",
    "nine": "five",
    "mallet": "wallet",
    "canyon": "crayon",
    "platter": "ladder",
    "barber": "harbor",
    "cello": "yellow",
    "east": "yeast",
    "goat": "coat",
}

_SMALL = _list(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = _list("twenty thirty forty fifty sixty seventy eighty ninety")
_ORDINALS = _list(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
MONTHS = _list(
    "January February March April May June July August September October November December"
)
WEEKDAYS = _list("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")


def number_words(value: int) -> str:
    """0 to 99."""
    if value < 20:
        return _SMALL[value]
    tens, units = divmod(value, 10)
    return _TENS[tens - 2] + (f" {_SMALL[units]}" if units else "")


def ordinal_words(day: int) -> str:
    if day <= 20:
        return _ORDINALS[day - 1]
    tens, units = divmod(day, 10)
    return f"{_TENS[tens - 2]} {_ORDINALS[units - 1]}" if units else "thirtieth"
