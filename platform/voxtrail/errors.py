class StoreUnavailable(Exception):
    """The file store is full or out of reach. It is no fault of the sender's, who must keep it."""

    def __str__(self) -> str:
        return (
            "The file store is full or cannot be reached, so nothing of this was kept. "
            "Send it again later, and tell your administrator if this goes on."
        )
