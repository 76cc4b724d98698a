import argparse
import gc
import sys

from tqdm import tqdm

from benchmarks.installation import scratch_installation
from benchmarks.interfaces.table import confirmed, print_table

PARTS = ("web", "jobs", "commands", "library")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"Any of {', '.join(PARTS)}.")
    parser.add_argument("--people", nargs=2, type=int, default=(140, 1_400), help="In the study.")
    parser.add_argument("--only", default="", help="Only the rows that match this pattern.")
    given = parser.parse_args()
    if not {*given.parts} <= {*PARTS}:
        parser.error(f"The parts are {', '.join(PARTS)}.")

    with scratch_installation():
        # These import models, so only now.
        from benchmarks.interfaces import commands, jobs, library, web
        from benchmarks.interfaces.site import Site

        parts = dict(zip(PARTS, (web, jobs, commands, library), strict=True))
        site, timings = Site.furnished(), []
        for large, people in enumerate(given.people):
            print(f"A study of {people:,} participants", file=sys.stderr)
            site.grow(people, large=bool(large))
            gc.freeze()  # or one row in many pays for a look at all that has been loaded
            rows = (row for part in given.parts for row in parts[part].rows(site))
            chosen = (row for row in rows if row.matches(given.only))
            timings.append([row.timed() for row in tqdm(chosen, unit=" rows", disable=None)])
        smalls, larges = timings
        larges = [confirmed(*pair) for pair in zip(smalls, larges, strict=True)]
    sys.exit(print_table(smalls, larges))


main()
