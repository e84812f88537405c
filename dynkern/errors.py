"""The errors, under the name that the first release's manual gave them."""

from dynkern.basics.errors import DynkernError, InputError, StoreError, UsageError

__all__ = ["DynkernError", "InputError", "StoreError", "UsageError"]
