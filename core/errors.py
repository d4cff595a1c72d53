"""The errors that users are expected to meet."""


class InputError(ValueError):
    """A file or setting cannot be used. The message says what is wrong, where, and what to do."""


class ChoiceError(InputError):
    """The user has to choose. `option` is the keyword, and the command's option, that does it.

    The message leaves it out, since the dashboard has a menu for it.
    """

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option
        self.add_note(f"The keyword for this is {option}=.")

    def __reduce__(self) -> tuple:
        return type(self), (str(self), self.option)


class UnrootedTreeError(ChoiceError):
    """A tree seems to have no root."""

    def __init__(self, message: str, option: str = "rooted") -> None:
        super().__init__(message, option)


class TooFewTips(InputError):
    """The model has as many parameters as the tree has tips. Reports and tables leave it out."""
