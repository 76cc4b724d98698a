"""Prints each figure beside its target, and fails the run if one is missed."""

import sys
from dataclasses import dataclass
from typing import NoReturn


@dataclass
class Report:
    missed: int = 0

    def note(self, name: str, value: float, unit: str = "") -> None:
        """A figure that has no target."""
        self._line(name, value, unit, "")

    def at_least(self, name: str, value: float, target: float, unit: str = "") -> None:
        self._judge(name, value, unit, f">= {target:g}", met=value >= target)

    def at_most(self, name: str, value: float, target: float, unit: str = "") -> None:
        self._judge(name, value, unit, f"<= {target:g}", met=value <= target)

    def finish(self) -> NoReturn:
        sys.exit(1 if self.missed else 0)

    def _judge(self, name: str, value: float, unit: str, target: str, *, met: bool) -> None:
        self.missed += not met
        self._line(name, value, unit, f"target {target:<10} {'met' if met else 'MISSED'}")

    def _line(self, name: str, value: float, unit: str, verdict: str) -> None:
        print(f"{name:<68} {value:>10.5g} {unit:<6} {verdict}".rstrip(), flush=True)
