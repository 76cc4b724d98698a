"""One writer at a time for a participant's results, or for a study's versions."""

from django.db import models


def lock(model: type[models.Model], pk: int) -> bool:
    """Hold a row until the transaction ends. False if it has been erased.

    Rows that refer to it can still be written, so an interview never waits for this.
    """
    return bool(model._default_manager.select_for_update(no_key=True).filter(pk=pk).values("pk"))
