"""A login for each role in the simulated study."""

import json
import secrets

from django.conf import settings

from voxtrail.accounts.models import User
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Role
from voxtrail.studies.services.studies import grant_role


def logins(study: Study) -> dict[str, str]:
    """Passwords by email. They are generated once and kept, so that each run can print them."""
    path = settings.HOME / "logins.json"
    if not path.exists():
        path.write_text(json.dumps({_email(role): secrets.token_urlsafe(9) for role in Role}))
    passwords: dict[str, str] = json.loads(path.read_text())
    for role in Role:
        email = _email(role)
        if not User.objects.filter(email=email).exists():
            user = User.objects.create_user(email, passwords[email], name=f"Demo {role.value}")
            grant_role(by=OPERATOR, study=study, user=user, role=role)
    return passwords


def _email(role: Role) -> str:
    return f"{role.value}@demo.example"
