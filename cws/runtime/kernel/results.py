"""Turn cuts into Python objects or UTF-8."""

import cython
from cython import Py_ssize_t, p_uchar, p_uint, uint, ulonglong
from cython.cimports.cpython.list import PyList_New, PyList_SET_ITEM
from cython.cimports.cpython.object import PyTypeObject
from cython.cimports.cpython.ref import Py_INCREF, Py_XDECREF, PyObject
from cython.cimports.cpython.unicode import PyUnicode_FromKindAndData
from cython.cimports.hints import prefetch

from cws.runtime.constants import CUT, LINE_BREAK, SPACE
from cws.runtime.kernel.characters import is_blank, kind_of
from cws.runtime.kernel.memory import Arena
from cws.runtime.kernel.userwords import HASH_FACTOR

STRING_CACHE_BITS = 14
LONGEST_CACHED = 3
WORDS_AT_ONCE = 256
CachedString = cython.struct(key=ulonglong, string=cython.pointer[PyObject])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def next_cut(gaps: p_uchar, at: Py_ssize_t) -> Py_ssize_t:
    at += 1
    while not gaps[at] & CUT:
        at += 1
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def count_words(gaps: p_uchar, length: Py_ssize_t) -> Py_ssize_t:
    count: Py_ssize_t = 0
    i: Py_ssize_t
    for i in range(length):
        count += gaps[i] & CUT
    return count


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def string_key(codes: p_uint, length: Py_ssize_t) -> ulonglong:
    """Up to three 21-bit code points under a bit that marks their length. Longer words get 1."""
    top: ulonglong = cython.cast(ulonglong, 1) << 21 * length * (length <= LONGEST_CACHED)
    key: ulonglong = codes[0] | cython.cast(ulonglong, codes[1]) << 21
    return (key | cython.cast(ulonglong, codes[2]) << 42) & (top - 1) | top


@cython.final
@cython.cclass
class Strings:
    """Keeps the `str` of recent short words, since making one costs more than finding its cut."""

    arena: Arena
    cache: cython.pointer[CachedString]

    def __init__(self) -> None:
        self.arena = Arena()
        size: Py_ssize_t = cython.sizeof(CachedString) << STRING_CACHE_BITS
        self.cache = cython.cast(cython.pointer[CachedString], self.arena.take(size))

    def __dealloc__(self) -> None:
        i: Py_ssize_t
        if self.cache != cython.NULL:
            for i in range(1 << STRING_CACHE_BITS):
                Py_XDECREF(self.cache[i].string)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def entry(self, key: ulonglong) -> cython.pointer[CachedString]:
        return self.cache + (key * cython.cast(ulonglong, HASH_FACTOR) >> 64 - STRING_CACHE_BITS)

    @cython.cfunc
    @cython.inline
    def word(self, codes: p_uint, length: Py_ssize_t, key: ulonglong) -> object:
        entry = self.entry(key)
        if entry.key != key:
            string = PyUnicode_FromKindAndData(4, codes, length)
            if length > LONGEST_CACHED:
                return string
            Py_INCREF(string)
            Py_XDECREF(entry.string)
            entry.key, entry.string = key, cython.cast(cython.pointer[PyObject], string)
        return cython.cast(object, entry.string)

    @cython.cfunc
    def words(self, text: p_uint, gaps: p_uchar, length: Py_ssize_t) -> list:
        words = PyList_New(count_words(gaps, length))
        ends = cython.declare(cython.Py_ssize_t[WORDS_AT_ONCE + 2])
        keys = cython.declare(cython.ulonglong[WORDS_AT_ONCE])
        made: Py_ssize_t = 0
        start: Py_ssize_t = 0
        block: Py_ssize_t
        i: Py_ssize_t
        for block in range(1, length + 1, WORDS_AT_ONCE):
            # Listing the ends first spares the processor a guess at each word's length.
            count: Py_ssize_t = 1
            for i in range(block, min(block + WORDS_AT_ONCE, length + 1)):
                ends[count] = i
                count += gaps[i] & CUT
            ends[0] = start
            count -= 1
            # Fetching every entry first, then every string, lets the cache misses overlap.
            for i in range(count):
                keys[i] = string_key(text + ends[i], ends[i + 1] - ends[i])
                prefetch(self.entry(keys[i]))
            for i in range(count):
                prefetch(self.entry(keys[i]).string)
            for i in range(count):
                word = self.word(text + ends[i], ends[i + 1] - ends[i], keys[i])
                Py_INCREF(word)
                PyList_SET_ITEM(words, made + i, word)
            start = ends[count]
            made += count
        return words


@cython.cfunc
@cython.inline
def make_token(token_type: object, word: object, start: object, end: object) -> object:
    """Retype a new tuple: a named tuple has the same layout, but a slow constructor."""
    token = (word, start, end)
    Py_INCREF(token_type)
    cython.cast(cython.pointer[PyObject], token).ob_type = cython.cast(
        cython.pointer[PyTypeObject], token_type
    )
    return token


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def write_utf8(code: uint, output: p_uchar) -> p_uchar:
    if 0x800 <= code < 0x10000:
        output[0], output[1], output[2] = 0xE0 | code >> 12, 0x80 | code >> 6 & 63, 0x80 | code & 63
        return output + 3
    if code < 0x80:
        output[0] = code
        return output + 1
    if code < 0x800:
        output[0], output[1] = 0xC0 | code >> 6, 0x80 | code & 63
        return output + 2
    output[0], output[1] = 0xF0 | code >> 18, 0x80 | code >> 12 & 63
    output[2], output[3] = 0x80 | code >> 6 & 63, 0x80 | code & 63
    return output + 4


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def write_joined(
    text: p_uint,
    gaps: p_uchar,
    length: Py_ssize_t,
    separator: p_uchar,
    separator_size: Py_ssize_t,
    output: p_uchar,
) -> p_uchar:
    """Write the words with a separator between them. Of whitespace, only line breaks remain."""
    follows_word: cython.int = 0
    at: Py_ssize_t = 0
    i: Py_ssize_t
    while at < length:
        is_cut: cython.int = gaps[at] & CUT
        if kind_of(text[at]) >= SPACE and is_cut:
            if kind_of(text[at]) == LINE_BREAK:
                for i in range(at, next_cut(gaps, at)):
                    output = write_utf8(text[i], output)
                follows_word = 0
            if is_blank(text + at, next_cut(gaps, at) - at):
                at = next_cut(gaps, at)
                continue
        # Always write the separator, and keep it only at a cut: there is no branch to guess.
        output[0] = separator[0]
        for i in range(1, separator_size):
            output[i] = separator[i]
        output = write_utf8(text[at], output + (is_cut & follows_word) * separator_size)
        follows_word = 1
        at += 1
    return output
