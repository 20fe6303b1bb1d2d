"""The one exception that users are meant to see."""


class InputError(ValueError):
    """A refusal, worded for the user: what is wrong and, where there is one, the way out."""
