"""The calls that `Segmenter` inherits, compiled so that a short text pays for no Python frame."""

from typing import Any

import cython
from cython import Py_ssize_t, p_longlong, p_uchar
from cython.cimports.cpython.ref import PyObject
from cython.cimports.externals import PyObject_GC_IsTracked, PyObject_GC_Track, PyObject_GC_UnTrack

from cws.runtime.constants import CUT, IN_GRAPHEME, LONGEST_WORD, USER_WORD
from cws.runtime.kernel.characters import length_of
from cws.runtime.kernel.cutter import KEPT_CHARACTERS, RELEASE_GIL_FROM, SHORT_TEXT, Cutter
from cws.runtime.kernel.lexicon import word_class
from cws.runtime.kernel.memory import Arena, copy_out
from cws.runtime.kernel.network import Network
from cws.runtime.kernel.spans import is_alphanumeric
from cws.runtime.kernel.strings import Strings, string_key
from cws.runtime.kernel.tokens import make_token, offset_object
from cws.runtime.kernel.userwords import UserWords
from cws.runtime.kernel.utf8 import next_cut, write_joined, write_utf8

# A short text cannot hide the wait for a rare word's `str`, and is quicker making a new one.
FEW_STRING_BITS = 13
MANY_STRING_BITS = 16


def track_lists(lists: list) -> None:
    """Show `_cut_many`'s lists to the garbage collector.

    Had it seen them sooner, it would have swept the whole heap again and again as they piled up.
    """
    for words in lists:
        if type(words) is list and not PyObject_GC_IsTracked(
            cython.cast(cython.pointer[PyObject], words)
        ):
            PyObject_GC_Track(cython.cast(cython.p_void, words))


@cython.cclass
class Engine:
    network: Network
    user_words: UserWords
    few_strings: Strings
    many_strings: Strings
    idle: Cutter | None  # taken by a call while it runs; other threads make their own
    spares: list

    def __init__(self, network: Network, user_words: UserWords) -> None:
        self.network, self.user_words = network, user_words
        self.few_strings, self.many_strings = Strings(FEW_STRING_BITS), Strings(MANY_STRING_BITS)
        self.spares = []

    @cython.final
    @cython.cfunc
    @cython.inline
    def strings(self, cutter: Cutter) -> Strings:
        return self.few_strings if cutter.size <= SHORT_TEXT else self.many_strings

    @cython.final
    @cython.cfunc
    @cython.inline
    def borrow(self, characters: Py_ssize_t) -> Cutter:
        cutter: Cutter | None = self.idle
        self.idle = None
        if cutter is None:
            if self.network is None:
                raise TypeError("the segmenter's __init__ has not been called")
            cutter = self.spares.pop() if self.spares else Cutter(self.network)
        cutter.table = self.user_words.table
        cutter.reserve(characters)
        return cutter

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def give_back(self, cutter: Cutter) -> cython.int:
        if cutter.capacity > KEPT_CHARACTERS:
            cutter.arena, cutter.capacity = Arena(), 0
        if self.idle is None:
            self.idle = cutter
        else:
            self.spares.append(cutter)
        return 0

    @cython.final
    @cython.cfunc
    @cython.inline
    def cut_one(self, text: object) -> Cutter:
        length = length_of(text)
        cutter = self.borrow(length + 1)
        cutter.append(text, 0, length)
        i: Py_ssize_t
        if cutter.size <= SHORT_TEXT:  # start every wait for memory at once
            for i in range(length - 1):
                self.network.lexicon.prefetch_pair(cutter.text + i)
            for i in range(length - 1):
                self.few_strings.prefetch_string(string_key(cutter.text + i, 2))
        cutter.run()
        return cutter

    def cut(self, text: object) -> list:
        """Split a text into words. Joined together, they are the text."""
        cutter = self.cut_one(text)
        words = self.strings(cutter).words(cutter.text, cutter.gaps, cutter.size - 1, False)
        self.give_back(cutter)
        return words

    def tokenize(self, text: object) -> list:
        """Split a text into tokens: each a word with its start and end offsets."""
        cutter = self.cut_one(text)
        tokens = self.strings(cutter).words(cutter.text, cutter.gaps, cutter.size - 1, True)
        self.give_back(cutter)
        return tokens

    def offsets(self, text: object) -> list:
        """Where each word starts, and then the text's length. No `str` is made."""
        cutter = self.cut_one(text)
        found: list = [0]
        at: Py_ssize_t = 0
        while at < cutter.size - 1:
            at = next_cut(cutter.gaps, at)
            found.append(offset_object(at))
        self.give_back(cutter)
        return found

    def _count_unsure(self, text: object) -> int:
        """How many of the text's gaps the rules and the votes leave to the network."""
        cutter = self.cut_one(text)
        count = cutter.unsure_total
        self.give_back(cutter)
        return count

    def _join_utf8(self, text: object, separator: Any) -> bytes:
        glue: bytes = separator.encode()
        start: p_uchar = glue
        size: Py_ssize_t = len(glue)
        cutter = self.cut_one(text)
        arena = Arena()
        data = cython.cast(p_uchar, arena.take((4 + size) * cutter.size))
        if cutter.size < RELEASE_GIL_FROM:
            end = write_joined(cutter.text, cutter.gaps, cutter.size - 1, start, size, data)
        else:
            with cython.nogil:
                end = write_joined(cutter.text, cutter.gaps, cutter.size - 1, start, size, data)
        self.give_back(cutter)
        return copy_out(data, end - data)

    def _cut_many(self, texts: tuple) -> list:
        """Each text's words. The caller passes them to `track_lists` before a user sees them."""
        total: Py_ssize_t = 0
        for text in texts:
            total += length_of(text) + 1
        cutter = self.borrow(total)
        for text in texts:
            cutter.append(text, 0, length_of(text))
        cutter.run()
        results = []
        at: Py_ssize_t = 0
        for text in texts:
            codes, gaps = cutter.text + at, cutter.gaps + at
            words = self.strings(cutter).words(codes, gaps, length_of(text), False)
            PyObject_GC_UnTrack(cython.cast(cython.p_void, words))
            results.append(words)
            at += length_of(text) + 1
        self.give_back(cutter)
        return results

    def _cut_rows(self, text: str, row_lengths: object, separator: bytes | None) -> tuple:
        """Cut consecutive stretches of one string, making no object per word.

        Returns UTF-8, the int64 offsets of the rows, and those of the words. With a separator a
        row is its joined words and offsets count bytes; with None they count words.
        """
        lengths = cython.declare(cython.const[cython.int][::1], row_lengths)
        rows: Py_ssize_t = len(lengths)
        total: Py_ssize_t = 0
        row: Py_ssize_t
        i: Py_ssize_t
        for row in range(rows):
            total += cython.cast(cython.uint, lengths[row])
        if total != length_of(text):
            raise ValueError("the rows' lengths do not add up to the text")
        cutter = self.borrow(total + rows + 1)
        for row in range(rows):
            cutter.append(text, cutter.size - row, lengths[row])
        cutter.run()
        joining: cython.bint = separator is not None
        separator = separator or b""
        glue: p_uchar = separator
        glue_size: Py_ssize_t = len(separator)
        arena = Arena()
        data = output = cython.cast(p_uchar, arena.take((4 + glue_size) * (total + 1)))
        row_ends = cython.cast(p_longlong, arena.take(8 * (rows + 1)))
        word_starts = cython.cast(p_longlong, arena.take(8 if joining else 8 * (total + 1)))
        codes, gaps = cutter.text, cutter.gaps
        words: Py_ssize_t = 0
        with cython.nogil:
            for row in range(rows):
                if joining:
                    output = write_joined(codes, gaps, lengths[row], glue, glue_size, output)
                else:
                    for i in range(lengths[row]):
                        word_starts[words] = output - data
                        words += gaps[i] & CUT
                        output = write_utf8(codes[i], output)
                row_ends[row + 1] = output - data if joining else words
                codes += lengths[row] + 1
                gaps += lengths[row] + 1
        word_starts[words] = output - data
        self.give_back(cutter)
        return (
            copy_out(data, output - data),
            copy_out(row_ends, 8 * (rows + 1)),
            copy_out(word_starts, 8 * (words + 1)),
        )

    def _search(self, text: object, with_offsets: cython.bint) -> list:
        """Each word, after the shorter known words inside it."""
        cutter = self.cut_one(text)
        found: list = []
        start: Py_ssize_t = 0
        while start < cutter.size - 1:
            end = next_cut(cutter.gaps, start)
            if end - start > 2:
                self.add_inner_words(cutter, start, end, end - start - 1, with_offsets, found)
            self.add_word_at(cutter, start, end, with_offsets, found)
            start = end
        self.give_back(cutter)
        return found

    def _known_words(self, text: object) -> list:
        """Tokens for every known word of two characters or more, wherever the cuts fall."""
        cutter = self.cut_one(text)
        found: list = []
        self.add_inner_words(cutter, 0, cutter.size - 1, LONGEST_WORD, True, found)
        self.give_back(cutter)
        return found

    @cython.final
    @cython.cfunc
    def add_word_at(
        self,
        cutter: Cutter,
        start: Py_ssize_t,
        end: Py_ssize_t,
        with_offsets: cython.bint,
        found: list,
    ) -> None:
        codes = cutter.text + start
        word = self.strings(cutter).word(codes, end - start, string_key(codes, end - start))
        found.append(make_token(word, start, end) if with_offsets else word)

    @cython.final
    @cython.cfunc
    def add_inner_words(
        self,
        cutter: Cutter,
        first: Py_ssize_t,
        last: Py_ssize_t,
        longest: Py_ssize_t,
        with_offsets: cython.bint,
        found: list,
    ) -> None:
        length: Py_ssize_t
        start: Py_ssize_t
        for length in range(2, min(longest, LONGEST_WORD) + 1):
            for start in range(first, last - length + 1):
                if self.is_known(cutter, start, length):
                    self.add_word_at(cutter, start, start + length, with_offsets, found)

    @cython.final
    @cython.cfunc
    @cython.exceptval(check=False)
    def is_known(self, cutter: Cutter, start: Py_ssize_t, length: Py_ssize_t) -> cython.bint:
        codes = cutter.text + start
        end: Py_ssize_t = start + length
        if (cutter.gaps[start] | cutter.gaps[end]) & IN_GRAPHEME:
            return False
        if start and is_alphanumeric(cutter.text[start - 1]) and is_alphanumeric(codes[0]):
            return False
        if is_alphanumeric(codes[length - 1]) and is_alphanumeric(codes[length]):
            return False
        if cutter.table.count and cutter.table.value(codes, length) & USER_WORD:
            return True
        # The lexicon sees one symbol for all digits and one for all letters, so it cannot tell.
        i: Py_ssize_t
        for i in range(length):
            if is_alphanumeric(codes[i]):
                return False
        return word_class(self.network.lexicon.find(codes, length)) != 0
