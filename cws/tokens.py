"""The records that segmenters return."""

from typing import NamedTuple


class Token(NamedTuple):
    """A word and where it stands: `text[start:end] == word`."""

    word: str
    start: int
    end: int


class Entity(NamedTuple):
    """A person (PER), place (LOC), organisation (ORG) or time (TIME)."""

    text: str
    label: str
    start: int
    end: int
