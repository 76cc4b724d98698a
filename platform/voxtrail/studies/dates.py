"""Which dates are believable."""

from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone

EARLIEST, LATEST = date(1900, 1, 1), date(2200, 1, 1)


def validate_day(day: date) -> None:
    if not EARLIEST <= day < LATEST:
        raise ValidationError("Check the year.")


def validate_past_day(day: date) -> None:
    validate_day(day)
    # East of Greenwich it may be tomorrow already.
    if day > (timezone.now() + timedelta(hours=14)).date():
        raise ValidationError("This date is in the future.")
