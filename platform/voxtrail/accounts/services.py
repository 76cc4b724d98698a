"""Making accounts, and getting back into them."""

from datetime import timedelta

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core import signing
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404
from django.urls import reverse

from voxtrail.accounts.models import User

SETUP_LINK_LIFE = timedelta(hours=24)


def create_account(*, email: str, name: str, password: str, administrator: bool = False) -> User:
    user = User(email=email.strip().lower(), name=name, is_administrator=administrator)
    set_password(user, password)
    user.full_clean()
    user.save()
    return user


def set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"password": error.error_list}) from None
    user.set_password(password)


def setup_link() -> str | None:
    """Where the first administrator makes their account. It works only while there is none."""
    if User.objects.exists():
        return None
    return settings.SITE_URL + reverse("staff:setup", args=[signing.dumps("", salt="setup")])


def check_setup_key(key: str) -> None:
    try:
        signing.loads(key, salt="setup", max_age=SETUP_LINK_LIFE)
    except signing.BadSignature:
        raise Http404 from None
    if User.objects.exists():
        raise Http404


@transaction.atomic
def create_first_administrator(*, key: str, email: str, name: str, password: str) -> User:
    check_setup_key(key)
    return create_account(email=email, name=name, password=password, administrator=True)


def password_link(user: User) -> str:
    """The link that a password-reset mail would hold."""
    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return settings.SITE_URL + reverse("account_reset_password_from_key", kwargs=key)


def forget_second_factor(user: User) -> None:
    Authenticator.objects.filter(user=user).delete()
