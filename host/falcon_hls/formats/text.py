"""Text from outside, made safe to show."""


def printable(text: object) -> str:
    """A file's name or a message, with nothing in it that a terminal would act on."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))
