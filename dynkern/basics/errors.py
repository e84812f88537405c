"""Errors meant for users. Each message gives the cause and then the remedy."""

from dynkern.basics.wording import Message, Part


class DynkernError(Exception):
    """The base of every error that dynkern raises on purpose."""

    def __init__(self, *parts: Part) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)


class UsageError(DynkernError, ValueError):
    """The request is wrong in itself: a bad setting, shape or combination."""


class InputError(DynkernError):
    """A file cannot be used."""


class StoreError(DynkernError):
    """A store is missing, damaged or unwritable, or it does not suit the request."""
