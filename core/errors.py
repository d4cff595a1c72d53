"""The errors that users are expected to meet."""


class InputError(ValueError):
    """A file or setting cannot be used. The message says what is wrong, where, and what to do."""


class UnrootedTreeError(InputError):
    """A tree seems to have no root. The option `rooted` overrules this."""
