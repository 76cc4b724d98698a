"""Simulated people who take the battery. They test code, and are no evidence about MCI."""

from .cohort import paper_cohort, simulate_cohort
from .course import DOMAINS, Course
from .person import SKIP, Person, Visit
from .scenario import Scenario

__all__ = [
    "DOMAINS",
    "SKIP",
    "Course",
    "Person",
    "Scenario",
    "Visit",
    "paper_cohort",
    "simulate_cohort",
]
