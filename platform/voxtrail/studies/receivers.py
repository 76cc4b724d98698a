"""Puts what people do to their own accounts in the audit trail."""

from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from django.dispatch import Signal, receiver

from voxtrail.accounts.models import User
from voxtrail.studies import audit

ACTIONS = {
    account.user_logged_in: "account.signed_in",
    account.password_changed: "password.changed",
    account.password_reset: "password.reset",
    mfa.authenticator_added: "second_factor.added",
    mfa.authenticator_removed: "second_factor.removed",
}


@receiver(list(ACTIONS))
def record(signal: Signal, user: User, **_: Any) -> None:
    audit.record(user, ACTIONS[signal], None)
