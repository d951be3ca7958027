"""Read user dictionaries as jieba, pkuseg, FoolNLTK and spreadsheets write them."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator

from cws.errors import InputError

_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?")
_FREQUENCY_AND_TAG = re.compile(rf"(.+?)\s+({_NUMBER.pattern})(?:\s+(?![\d.,]+$)(\S+))?")
_LAST_FIELD = re.compile(r"(.+?)\s+([A-Za-z][A-Za-z_-]*)")
_CSV_ROW = re.compile(r'(?:"(?:[^"]|"")+"|[^,\r\n]*[^,\r\n\d]),(?:[\d.]+|(?=,)|$)(?:,\w*)?')
_TITLE_ROW = re.compile(
    r"(?:words?|term|[词詞][语語汇彙条條]?)(?:[\s,;]+(?:freq\w*|count|weight|tag|pos|[词詞][频頻性]|[权權]重))+",
    re.IGNORECASE,
)

Entry = tuple[int, str, str | None]  # line, word, tag


def _is_ideographic(text: str) -> bool:
    return any(unicodedata.east_asian_width(character) == "W" for character in text)


def _from_columns(number: int, columns: list[str]) -> Iterator[Entry]:
    word, *rest = [column.strip() for column in columns if column.strip()] or [""]
    tags = [column for column in rest if not _NUMBER.fullmatch(column)]
    if word:
        yield number, word, tags[0] if tags else None


def parse_entries(lines: Iterable[str], source: str) -> Iterator[Entry]:
    """Yield each line's word and tag. Frequencies mean nothing to a neural model."""
    # `iPhone 15` is a word, or a word and its frequency: the other lines decide which.
    undecided: list[tuple[int, str, str]] = []
    with_frequency = without_frequency = 0
    for number, raw_line in enumerate(lines, 1):
        line = raw_line.removeprefix("\ufeff").strip()
        if line.isalnum():
            without_frequency += 1
            yield number, line, None
        elif not (with_frequency or without_frequency) and _TITLE_ROW.fullmatch(line):
            continue
        elif "\t" in line or (line and raw_line.rstrip("\r\n").endswith("\t")):
            without_frequency += 1  # where tabs make the columns, a space is part of the word
            yield from _from_columns(number, line.split("\t"))
        elif match := _FREQUENCY_AND_TAG.fullmatch(line):
            word, frequency, tag = match.groups()
            if frequency == "0" and (tag or _is_ideographic(word[-1])):
                with_frequency += 1  # jieba's way to say that this is not a word
            elif tag or _is_ideographic(word[-1]) or not word[-1].isalpha():
                with_frequency += 1
                yield number, word, tag
            else:
                undecided.append((number, line, word))
        elif "," in line and _CSV_ROW.fullmatch(line):
            yield from _from_columns(number, next(csv.reader([line])))
        elif line:
            without_frequency += 1
            match = _LAST_FIELD.fullmatch(line)
            if match and _is_ideographic(match[1][-1]) and not match[2].isupper():
                yield number, match[1], match[2]
            else:
                yield number, line, None
    if undecided and bool(with_frequency) == bool(without_frequency):
        # A few odd lines in a long file do not unsettle its habit.
        habit = max(with_frequency, without_frequency)
        if habit <= 4 * min(with_frequency, without_frequency):
            number, line, word = undecided[0]
            raise InputError(
                f"{source}, line {number}: {line!r} may be a word, or {word!r} and a frequency; "
                f"for the first write '{line} 1 nz', for the second '{line} nz', "
                "or separate the columns with tabs"
            )
    for number, line, word in undecided:
        yield number, word if with_frequency > without_frequency else line, None
