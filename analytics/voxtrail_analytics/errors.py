"""The one error that users are meant to read."""


class InputError(ValueError):
    """Something that a user gave cannot be used. The message names the cause in one line."""
