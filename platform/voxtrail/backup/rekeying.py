"""What depends on the secret key, when a restore or an operator changes it."""

from django.db import transaction

from voxtrail.accounts import second_factor
from voxtrail.accounts.models import User
from voxtrail.interviews.models import LinkCode
from voxtrail.studies import audit
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.administration import reset_second_factor


@transaction.atomic
def carry_over(old_secret_key: str) -> None:
    second_factor.rekey(old_secret_key)
    _finish()


@transaction.atomic
def give_up() -> None:
    """The old key is lost, so those who had a second factor under it must set up another."""
    for user in User.objects.filter(pk__in=[row.user_id for row in second_factor.stranded()]):
        reset_second_factor(by=OPERATOR, user=user, reason="The secret key was lost")
    _finish()


def _finish() -> None:
    LinkCode.objects.all().delete()  # their digests depend on the key
    audit.record(OPERATOR, "secret_key.changed", None)
