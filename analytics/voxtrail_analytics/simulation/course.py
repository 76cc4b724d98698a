"""A person's true cognition over time, which no scorer or model ever sees."""

from dataclasses import dataclass

# How far typical amnestic MCI lies below health in each of the battery's domains, in standard
# deviations. Fluency and recall follow published effect sizes; the others are assumed.
MCI_EFFECT = {
    "orientation": 0.5,
    "memory": 0.9,
    "attention": 0.4,
    "repetition": 0.3,
    "abstraction": 0.4,
    "naming": 0.4,
    "delayed_recall": 1.2,
    "fluency": 0.75,
    "connected_speech": 0.4,
}
DOMAINS = tuple(MCI_EFFECT)


@dataclass(frozen=True)
class Course:
    """Severity is 0 in health and 1 in typical MCI."""

    start: float = 0.0
    decline: float = 0.0  # severity added; or, in one domain alone, standard deviations lost
    onset: float = 0.0  # years after the first visit
    duration: float = 0.0  # years that the decline takes; 0 is a step
    domain: str | None = None

    def progress(self, years: float) -> float:
        """How much of the decline has happened."""
        if years <= self.onset:
            return 0.0
        return self.decline * min((years - self.onset) / self.duration if self.duration else 1, 1)

    def severity(self, years: float) -> float:
        return self.start + (0 if self.domain else self.progress(years))

    def loss(self, domain: str, years: float) -> float:
        """Standard deviations below this person's healthy level."""
        focal = self.progress(years) if domain == self.domain else 0
        return self.severity(years) * MCI_EFFECT[domain] + focal
