"""One harness under atheris. It goes on past a finding, and keeps the shortest input for each."""

import os
import re
import shutil
import sys
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import atheris
import django

OURS = ["voxtrail_analytics", "voxtrail_skills", "voxtrail.exchange"]
SLOW_SECONDS = 2  # of CPU, with instrumentation that makes our code several times slower


def watching(check: Callable[[bytes], None], findings: Path) -> Callable[[bytes], None]:
    shortest: dict[str, int] = {}

    def keep(kind: str, data: bytes, report: str) -> None:
        if len(data) < shortest.get(kind, sys.maxsize):
            shortest[kind] = len(data)
            (findings / f"{kind}.txt").write_text(f"{data!r}\n\n{report}", errors="replace")

    def watched(data: bytes) -> None:
        start = time.process_time()
        try:
            check(data)
        except BaseException as error:  # such as a panic in a Rust library
            at = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__}-{Path(at.filename).stem}-{at.lineno}"
            keep(kind, data, traceback.format_exc())
        if (seconds := time.process_time() - start) > SLOW_SECONDS:
            keep("slow", data, f"It took {seconds:.1f} s.")

    return watched


def main(name: str, folder: Path, seconds: int) -> None:
    with atheris.instrument_imports(include=OURS):
        os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # for the tests' helpers
        django.setup()
        harness = import_module(f"fuzz.{name}")
    corpus, findings, words = folder / "corpus", folder / "findings", folder / "words"
    shutil.rmtree(findings, ignore_errors=True)
    findings.mkdir(parents=True)
    corpus.mkdir(exist_ok=True)
    seeds = harness.seeds()
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    harness.check(seeds[0])  # loads the lexicons, which would pass for a slow input

    # Coverage cannot guess its way into a set of words or a regular expression.
    vocabulary = {word for seed in seeds for word in re.findall(rb"\w{1,20} ?", seed)}
    vocabulary |= {each.encode() for each in ODDITIES}
    words.write_text(
        "".join('"\\x' + word.hex(" ").replace(" ", "\\x") + '"\n' for word in vocabulary)
    )
    options = {
        "max_total_time": seconds,
        "dict": words,
        "timeout": 60,
        "artifact_prefix": f"{findings}/",
        "print_final_stats": 1,
    }
    arguments = [name, str(corpus), *(f"-{key}={value}" for key, value in options.items())]
    atheris.Setup(arguments, watching(harness.check, findings))
    atheris.Fuzz()


# Digits that int() refuses, letters that change length or class with their case, and escapes.
ODDITIES = [*"\u00b2\u0663\u2460\u00bd\u0130\u0131\u017f\u212a\u00df\u0301\ufdfa\u2028", "9" * 25]
ODDITIES += ["\\u0000", "\\ud800", "\\n"]

if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
