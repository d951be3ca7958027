"""Write words as UTF-8, making no Python object."""

import cython
from cython import Py_ssize_t, p_uchar, p_uint, uint

from cws.runtime.constants import CUT, LINE_BREAK, SPACE
from cws.runtime.kernel.characters import is_blank, kind_of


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
