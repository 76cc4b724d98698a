"""Coverage-guided fuzzing of the parsers that we wrote. See docs/security.md.

Each harness is a module with `check(data)`, which raises if an invariant is broken, and `seeds()`.
"""

HARNESSES = (
    "numbers",
    "dates",
    "answers",
    "commands",
    "battery",
    "values",
    "tables",
    "chat",
    "archives",
    "alexa",
)
