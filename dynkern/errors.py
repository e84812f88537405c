"""Errors meant for users. Each message gives the cause and then the remedy."""


class DynkernError(Exception):
    """The base of every error that dynkern raises on purpose."""


class UsageError(DynkernError, ValueError):
    """The request is wrong in itself: a bad setting, shape or combination."""


class InputError(DynkernError):
    """A file cannot be used."""


class StoreError(DynkernError):
    """A store is missing, damaged, unwritable or does not suit the request."""
