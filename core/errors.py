"""The one error that users are expected to meet."""


class InputError(ValueError):
    """A file or setting cannot be used. The message says what is wrong, where, and what to do."""
