"""Turn characters or words into rows of the embedding tables, for training and inference alike."""

from typing import Any

import cython
from cython import Py_ssize_t, p_int, p_uint, p_ulonglong, p_ushort, ulonglong
from cython.cimports.externals import prefetch

from cws.runtime.constants import BASE_SHIFT, BLANK, LONGEST_WORD, MARKS_PER_CLASS, ROOT_BASE
from cws.runtime.kernel.characters import length_of, read_codes
from cws.runtime.kernel.lexicon import Lexicon, child, ngram_row, word_class
from cws.runtime.kernel.memory import Arena, copy_out

# The most extra marks that one position can start: 3 + 4 + ... + LONGEST_WORD.
EXTRAS_PER_POSITION = 52


@cython.final
@cython.cclass
class Features:
    """Each position has a symbol, an n-gram row and two marks; some have extra marks."""

    arena: Arena
    symbols: p_ushort
    ngrams: p_int
    marks: p_int
    extras: p_int  # pairs of position and mark
    extra_count: Py_ssize_t
    walks: p_ulonglong  # trie walks under way: a base, then a start in the low half
    under_way: Py_ssize_t
    reached: p_ulonglong  # the unit of the pair at each position
    found: p_ulonglong  # words that the last step completed: a class, then a start

    def __init__(self, positions: Py_ssize_t) -> None:
        size: Py_ssize_t = positions + LONGEST_WORD + 1
        self.arena = Arena()
        self.symbols = cython.cast(p_ushort, self.arena.take(2 * size))
        self.ngrams = cython.cast(p_int, self.arena.take(4 * size))
        self.marks = cython.cast(p_int, self.arena.take(8 * size))
        self.extras = cython.cast(p_int, self.arena.take(8 * EXTRAS_PER_POSITION * size))
        self.walks = cython.cast(p_ulonglong, self.arena.take(8 * size))
        self.reached = cython.cast(p_ulonglong, self.arena.take(8 * size))
        self.found = cython.cast(p_ulonglong, self.arena.take(8 * size))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def put_characters(
        self, lexicon: Lexicon, position: Py_ssize_t, codes: p_uint, length: Py_ssize_t
    ) -> cython.void:
        symbols, symbol_of, units = self.symbols + position, lexicon.symbol_of, lexicon.units
        i: Py_ssize_t
        base: ulonglong = 0
        for i in range(length):
            symbol = symbols[i] = symbol_of[codes[i]]
            prefetch(units + base + symbol)
            base = units[ROOT_BASE + symbol] >> BASE_SHIFT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def match_pairs(self, lexicon: Lexicon, first: Py_ssize_t, end: Py_ssize_t) -> cython.void:
        """Find bigrams and two-character words, and start the walks towards longer words."""
        units, symbols, ngrams, marks = lexicon.units, self.symbols, self.ngrams, self.marks
        walks, reached = self.walks, self.reached
        under_way: Py_ssize_t = 0
        i: Py_ssize_t
        symbols[end] = symbols[end + 1] = BLANK
        marks[2 * first + 1] = 2  # as after any pair that is no word
        # Loads get a loop of their own. Behind a store whose address they decide, they would wait
        # for memory one at a time. A pair that is at hand looks ahead while the others wait.
        for i in range(first, end):
            unit = child(units, units[ROOT_BASE + symbols[i]] >> BASE_SHIFT, symbols[i + 1])
            prefetch(units + (unit >> BASE_SHIFT) + symbols[i + 2])
            reached[i] = unit
        for i in range(first, end):
            unit = reached[i]
            ngrams[i] = ngram_row(unit)
            marks[2 * i] = word_class(unit) * MARKS_PER_CLASS
            marks[2 * i + 3] = word_class(unit) * MARKS_PER_CLASS + 2
            walks[under_way] = (unit >> BASE_SHIFT) << 32 | i
            under_way += (unit >> BASE_SHIFT) != 0
        self.under_way = under_way

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def match_longer(self, lexicon: Lexicon) -> cython.void:
        """Advance all the walks together, a character at a time, and mark the words they find."""
        units, symbols, extras = lexicon.units, self.symbols, self.extras
        walks, found, under_way = self.walks, self.found, self.under_way
        i: Py_ssize_t
        place: Py_ssize_t
        start: Py_ssize_t
        length: Py_ssize_t
        for length in range(3, LONGEST_WORD + 1):
            if not under_way:
                break
            continuing: Py_ssize_t = 0
            completed: Py_ssize_t = 0
            for i in range(under_way):
                start = cython.cast(cython.uint, walks[i])
                unit = child(units, walks[i] >> 32, symbols[start + length - 1])
                prefetch(units + (unit >> BASE_SHIFT) + symbols[start + length])
                walks[continuing] = (unit >> BASE_SHIFT) << 32 | start
                continuing += (unit >> BASE_SHIFT) != 0
                found[completed] = cython.cast(ulonglong, word_class(unit)) << 32 | start
                completed += word_class(unit) != 0
            under_way = continuing
            for i in range(completed):
                start = cython.cast(cython.uint, found[i])
                mark: cython.int = (found[i] >> 32) * MARKS_PER_CLASS + 3 * (min(length, 5) - 2)
                for place in range(length):
                    extras[0] = start + place
                    extras[1] = mark + (place > 0) + (place == length - 1)
                    extras += 2
        self.extra_count = (extras - self.extras) // 2

    @cython.cfunc
    @cython.exceptval(check=False)
    def put_word(self, lexicon: Lexicon, position: Py_ssize_t, word: Any) -> cython.void:
        """Describe a word by itself, its class and length, and its first, inner and last symbols.

        The marks table starts with rows for last symbols, then inner ones, then the classes.
        """
        codes = cython.declare(cython.uint[LONGEST_WORD])
        length: Py_ssize_t = len(word)
        kept: Py_ssize_t = min(length, LONGEST_WORD)
        i: Py_ssize_t
        read_codes(word, 0, kept, codes)
        unit = lexicon.find(codes, length)
        read_codes(word, length - 1, 1, cython.address(codes[kept - 1]))
        self.symbols[position] = lexicon.symbol_of[codes[0]]
        self.ngrams[position] = ngram_row(unit)
        self.marks[2 * position] = MARKS_PER_CLASS + lexicon.symbol_of[codes[kept - 1]]
        self.marks[2 * position + 1] = (
            MARKS_PER_CLASS + 2 * lexicon.symbols + word_class(unit) * 6 + min(length, 6) - 1
        )
        for i in range(1, kept - 1):
            self.extras[2 * self.extra_count] = position
            self.extras[2 * self.extra_count + 1] = (
                MARKS_PER_CLASS + lexicon.symbols + lexicon.symbol_of[codes[i]]
            )
            self.extra_count += 1


def mark_rows(symbols: int, classes: int, of_words: bool) -> int:
    """How many rows the marks table needs. The first MARKS_PER_CLASS stand for "no mark"."""
    return MARKS_PER_CLASS + 2 * symbols + 6 * classes if of_words else classes * MARKS_PER_CLASS


def extract_features(lexicon: Lexicon, units: Any) -> tuple:
    """Symbols (uint16), n-grams, marks and extras (int32) of a string or a list of words."""
    count: Py_ssize_t = len(units)
    features: Features = Features(count)
    i: Py_ssize_t
    if isinstance(units, str):
        codes = cython.cast(p_uint, features.arena.take(4 * count))
        read_codes(units, 0, count, codes)
        features.put_characters(lexicon, 0, codes, count)
        features.match_pairs(lexicon, 0, count)
        features.match_longer(lexicon)
    else:
        for i in range(count):
            if length_of(units[i]):
                features.put_word(lexicon, i, units[i])
            else:
                features.symbols[i] = BLANK
    return (
        copy_out(features.symbols, 2 * count),
        copy_out(features.ngrams, 4 * count),
        copy_out(features.marks, 8 * count),
        copy_out(features.extras, 8 * features.extra_count),
    )
