"""A model's alphabet, and its words and n-grams as a double-array trie.

The child of a node for symbol `s` is the unit at `base + s`, if that unit's own symbol is `s`.
No two nodes share a base, so the check is exact. With 中 = 5 and 国 = 9, 中国 is the unit at
`base(units[ROOT_BASE + 5]) + 9`. A leaf's base is 0.
"""

from typing import Any

import cython
from cython import Py_ssize_t, p_int, p_uchar, p_uint, p_ulonglong, p_ushort, ulonglong
from cython.cimports.externals import prefetch

from cws.runtime.constants import (
    BASE_MASK,
    BASE_SHIFT,
    CLASS_MASK,
    CLASS_SHIFT,
    CODE_POINTS,
    LONGEST_WORD,
    ROOT_BASE,
    ROW_MASK,
    ROW_SHIFT,
    SYMBOL_MASK,
    UNKNOWN,
)
from cws.runtime.kernel.characters import length_of, read_codes
from cws.runtime.kernel.memory import Arena, address_of, copy_out

# How far back the search for a free base starts: further packs tighter and takes longer.
PLACEMENT_LOOKBACK = 200


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def child(units: p_ulonglong, base: ulonglong, symbol: ulonglong) -> ulonglong:
    """The child's unit, or 0. There is no branch, so many look-ups can wait on memory at once."""
    unit = units[base + symbol]
    return unit & -cython.cast(ulonglong, (unit & SYMBOL_MASK) == symbol)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def word_class(unit: ulonglong) -> cython.int:
    return (unit >> CLASS_SHIFT) & CLASS_MASK


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def ngram_row(unit: ulonglong) -> cython.int:
    return (unit >> ROW_SHIFT) & ROW_MASK


@cython.final
@cython.cclass
class Lexicon:
    arena: Arena
    trie: Any
    units: p_ulonglong
    size: Py_ssize_t
    symbol_of: p_ushort
    symbols: Py_ssize_t
    classes = cython.declare(Py_ssize_t, visibility="readonly")
    ngrams = cython.declare(Py_ssize_t, visibility="readonly")

    def __init__(self, code_points: object, symbol_ids: object, symbols: int, trie: Any) -> None:
        """Check every index once, because the loops that follow them do not."""
        self.arena = Arena()
        self.symbols = symbols
        self.symbol_of = cython.cast(p_ushort, self.arena.take(2 * CODE_POINTS))
        codes = cython.declare(cython.const[cython.uint][::1], code_points)
        ids = cython.declare(cython.const[cython.ushort][::1], symbol_ids)
        i: Py_ssize_t
        if len(codes) != len(ids) or not 2 <= symbols <= SYMBOL_MASK:
            raise ValueError("the alphabet has the wrong size")
        for i in range(len(codes)):
            if codes[i] >= CODE_POINTS or ids[i] >= self.symbols:
                raise ValueError("the alphabet points outside its table")
            self.symbol_of[codes[i]] = ids[i]
        self.trie = trie
        self.size = memoryview(trie).nbytes // 8
        if self.size < ROOT_BASE + self.symbols:
            raise ValueError("the lexicon is smaller than its alphabet")
        self.units = cython.cast(p_ulonglong, address_of(trie))
        last_base: cython.int = 0
        last_class: cython.int = 0
        last_row: cython.int = 0
        for i in range(self.size):
            last_base = max(last_base, cython.cast(cython.int, self.units[i] >> BASE_SHIFT))
            last_class = max(last_class, word_class(self.units[i]))
            last_row = max(last_row, ngram_row(self.units[i]))
        if last_base + self.symbols > self.size:
            raise ValueError("the lexicon points outside itself")
        self.classes, self.ngrams = last_class + 1, last_row + 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, codes: p_uint, length: Py_ssize_t) -> ulonglong:
        """A string's unit, or 0."""
        unit: ulonglong = cython.cast(ulonglong, ROOT_BASE) << BASE_SHIFT
        i: Py_ssize_t
        if length > LONGEST_WORD:
            return 0
        for i in range(length):
            unit = child(self.units, unit >> BASE_SHIFT, self.symbol_of[codes[i]])
        return unit

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def prefetch_pair(self, codes: p_uint) -> cython.void:
        base = self.units[ROOT_BASE + self.symbol_of[codes[0]]] >> BASE_SHIFT
        prefetch(self.units + base + self.symbol_of[codes[1]])

    def knows(self, word: str) -> bool:
        """Whether a string is a word of the lexicon or a character of the alphabet."""
        codes = cython.declare(cython.uint[LONGEST_WORD])
        read_codes(word, 0, min(length_of(word), LONGEST_WORD), codes)
        if len(word) == 1:
            return self.symbol_of[codes[0]] != UNKNOWN
        return word_class(self.find(codes, len(word))) != 0

    def count_occurrences(self, text: str) -> bytes:
        """How often each unit's string occurs in the text, as int32."""
        arena = Arena()
        length = length_of(text)
        codes = cython.cast(p_uint, arena.take(4 * length))
        counts = cython.cast(p_int, arena.take(4 * self.size))
        read_codes(text, 0, length, codes)
        start: Py_ssize_t
        at: Py_ssize_t
        for start in range(length):
            base: ulonglong = ROOT_BASE
            for at in range(start, min(start + LONGEST_WORD, length)):
                unit = child(self.units, base, self.symbol_of[codes[at]])
                if not unit:
                    break
                counts[base + (unit & SYMBOL_MASK)] += 1
                base = unit >> BASE_SHIFT
        return copy_out(counts, 4 * self.size)


def place_children(symbols: cython.int[::1], ends: cython.int[::1]) -> bytes:
    """Choose a base, as int32, for each family of children. The root's family comes first."""
    arena = Arena()
    bases = cython.cast(p_int, arena.take(4 * len(ends)))
    base_taken = cython.cast(p_uchar, arena.take(BASE_MASK + 1))
    unit_taken = cython.cast(p_uchar, arena.take(BASE_MASK + SYMBOL_MASK + 1))
    # Families of like size fit the same holes, so each size resumes near its last success.
    resume_at = cython.cast(p_int, arena.take(4 * 64))
    family: Py_ssize_t
    i: Py_ssize_t
    first: Py_ssize_t = 0
    for family in range(len(ends)):
        last: Py_ssize_t = ends[family]
        size: Py_ssize_t = int(last - first).bit_length()
        base: Py_ssize_t = max(ROOT_BASE, resume_at[size] - PLACEMENT_LOOKBACK * (last - first))
        while True:
            if base > BASE_MASK:
                raise OverflowError("too many words for one lexicon")
            i = first
            while i < last and not unit_taken[base + symbols[i]]:
                i += 1
            if i == last and not base_taken[base]:
                break
            base += 1
        for i in range(first, last):
            unit_taken[base + symbols[i]] = base_taken[base] = 1
        bases[family] = base
        resume_at[size] = max(resume_at[size], base)
        first = last
    return copy_out(bases, 4 * len(ends))
