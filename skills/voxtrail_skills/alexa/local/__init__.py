"""Stand-ins for Amazon and an Echo, for the demo, the tests and the benchmark.

A real installation imports nothing from here.
"""

from voxtrail_skills.alexa.local.authority import SKILL_ID, LocalAuthority
from voxtrail_skills.alexa.local.echo import Echo, Heard

__all__ = ["SKILL_ID", "Echo", "Heard", "LocalAuthority"]
