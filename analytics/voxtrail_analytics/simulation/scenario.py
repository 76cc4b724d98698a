"""What kind of cohort to simulate."""

from dataclasses import dataclass

from voxtrail_analytics.errors import InputError

from .course import DOMAINS


@dataclass(frozen=True)
class Scenario:
    impaired: float = 0.3  # the share who start with MCI
    declining: float = 0.1  # the share who decline during the study
    decline: float = 2.0  # how far: see `Course.decline`
    onset: tuple[float, float] = (0.1, 0.7)  # the range of years at which it begins
    duration: float = 0.6  # years that it takes
    domain: str | None = None  # decline in this domain alone
    null: bool = False  # answers tell people apart, and say nothing about their MoCA
    noise: float = 1.0  # times the usual visit-to-visit noise
    skipping: float = 1.0  # times the usual rates of skipped items and abandoned sessions
    giving_up: float = 0.0  # the chance of skipping each effortful item once decline is complete
    dropout: float = 1.0  # times the usual rates of leaving the study and of missing a visit
    recogniser_errors: float = 0.01  # the share of words lost or changed
    slowing: float = 0.025  # words a second lost with each point of true MoCA
    channels: tuple[str, str] = ("alexa", "browser")
    switching: float = 0.0  # the share who move to the second channel at some visit
    channel_effect: float = 0.3  # standard deviations that the second channel takes off each item

    def __post_init__(self) -> None:
        if self.domain is not None and self.domain not in DOMAINS:
            raise InputError(f"There is no domain {self.domain!r}: use {', '.join(DOMAINS)}.")
        for name in ("impaired", "declining", "giving_up", "recogniser_errors", "switching"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} is a share, between 0 and 1.")
