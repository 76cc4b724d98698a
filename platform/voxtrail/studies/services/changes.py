"""Editing a row."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Model


def change(row: Model, fields: Mapping[str, Any], *, editable: Collection[str]) -> dict[str, Any]:
    """Validate and save these fields alone. Returns the old value of each that changed."""
    if refused := fields.keys() - set(editable):
        raise TypeError(f"Cannot change {', '.join(sorted(refused))} here.")
    before = {name: getattr(row, name) for name, new in fields.items() if getattr(row, name) != new}
    for name in before:
        setattr(row, name, fields[name])
    try:
        row.full_clean()
    except Exception:
        for name, old in before.items():
            setattr(row, name, old)
        raise
    row.save(update_fields=list(before))
    return before


def described(row: Model, before: Mapping[str, Any]) -> dict[str, str]:
    """The changes as the audit trail shows them."""
    return {name: f"{_text(old)} → {_text(getattr(row, name))}" for name, old in before.items()}


def _text(value: Any) -> str:
    return "none" if value in (None, "") else str(value)
