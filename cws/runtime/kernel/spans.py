"""Recognise URLs, e-mail addresses, numbers and alphabetic words.

Each function takes a position and returns where the thing that starts there ends. They may read
the character just past a line, which is always a line break.
"""

import cython
from cython import Py_ssize_t, p_uint, uint

from cws.runtime.constants import DIGIT, EXTEND, LETTER, SPACING_MARK
from cws.runtime.kernel.characters import kind_of
from cws.runtime.kernel.graphemes import grapheme_property

FULL_WIDTH_OFFSET = 0xFEE0
LONGEST_SCHEME = 24


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_full_width(code: uint) -> cython.bint:
    return ord("！") <= code <= ord("～")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def half_width(code: uint) -> cython.Py_UCS4:
    return code - FULL_WIDTH_OFFSET if is_full_width(code) else code


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_alphanumeric(code: uint) -> cython.bint:
    return DIGIT <= kind_of(code) <= LETTER


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def address_character(code: uint, wide: cython.bint) -> cython.Py_UCS4:
    """Full-width punctuation ends an address, unless the address is itself full-width."""
    return half_width(code) if wide and code != ord("，") else code


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def spells(text: p_uint, word: cython.p_const_char) -> cython.bint:
    """Whether the text starts with a lower-case ASCII word, in any case or width."""
    i: Py_ssize_t = 0
    while word[i] and (cython.cast(uint, half_width(text[i])) | 32) == cython.cast(uint, word[i]):
        i += 1
    return not word[i]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_host(text: p_uint, start: Py_ssize_t, end: Py_ssize_t) -> cython.bint:
    """Whether a word is surely a host name: `Node.js/Vue.js` must not pass for a URL."""
    last: Py_ssize_t = end
    dots: Py_ssize_t = 0
    i: Py_ssize_t
    for i in range(start, end):
        if half_width(text[i]) == ".":
            dots += 1
            last = i + 1
    if dots == 0:
        return False
    ending = text + last
    if spells(text + start, "www.") or (dots == 3 and kind_of(ending[0]) == DIGIT):
        return True
    if end - last == 2:
        return (
            spells(ending, "cn")
            or spells(ending, "tw")
            or spells(ending, "hk")
            or spells(ending, "io")
            or spells(ending, "ly")
            or spells(ending, "tv")
        )
    return end - last == 3 and (
        spells(ending, "com")
        or spells(ending, "org")
        or spells(ending, "edu")
        or spells(ending, "gov")
        or spells(ending, "net")
        or spells(ending, "dev")
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def url_end(text: p_uint, start: Py_ssize_t, word: Py_ssize_t) -> Py_ssize_t:
    """The end of a URL whose first word is text[start:word], or `start` if there is none."""
    wide = is_full_width(text[start])
    following = address_character(text[word], wide)
    if following not in "/:?#+":
        return start
    at: Py_ssize_t = word
    while at < start + LONGEST_SCHEME and (text[at] == ord("+") or is_alphanumeric(text[at])):
        at += 1  # git+https
    has_scheme: cython.bint = (
        address_character(text[at], wide) == ":"
        and address_character(text[at + 1], wide) == "/"
        and address_character(text[at + 2], wide) == "/"
    )
    if not has_scheme:
        has_port: cython.bint = following == ":" and kind_of(text[word + 1]) == DIGIT
        if not ((has_port or following in "/?#") and is_host(text, start, word)):
            return start
    end: Py_ssize_t = word
    open_brackets: Py_ssize_t = 0
    at = word
    while True:
        character = address_character(text[at], wide)
        at += 1
        if character in "([":
            open_brackets += 1
        elif character in ")]" and open_brackets:
            open_brackets -= 1
            end = at
        elif is_alphanumeric(character) or character in "/-_~#@$&+=%":
            end = at
        elif character not in ".,;:!?'*|":  # these belong to the sentence if nothing follows
            return end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mailbox_end(text: p_uint, at: Py_ssize_t) -> Py_ssize_t:
    """The end of the characters that may stand before an @."""
    while is_alphanumeric(text[at]) or half_width(text[at]) in "._%+-'":
        at += 1
    return at


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mail_domain_end(text: p_uint, sign: Py_ssize_t) -> Py_ssize_t:
    """The end of `@example.org`, or `sign` if that is not what follows."""
    at: Py_ssize_t = sign + 1
    dotted: cython.bint = False
    if half_width(text[sign]) != "@":
        return sign
    while is_alphanumeric(text[at]):
        at += 1
        if half_width(text[at]) in ".-_" and is_alphanumeric(text[at + 1]):
            dotted |= half_width(text[at]) == "."
            at += 1
    return at if dotted else sign


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_thousands_group(text: p_uint) -> cython.bint:
    return (
        kind_of(text[0]) == DIGIT
        and kind_of(text[1]) == DIGIT
        and kind_of(text[2]) == DIGIT
        and kind_of(text[3]) != DIGIT
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def joins_parts(text: p_uint, start: Py_ssize_t, part: Py_ssize_t, at: Py_ssize_t) -> cython.bint:
    """Whether the mark at `at` joins text[part:at], of a word begun at `start`, to what follows."""
    mark = half_width(text[at])
    if mark not in ".,:-+_&'’" or not is_alphanumeric(text[at + 1]):
        return False
    numeric: cython.bint = kind_of(text[start]) == DIGIT
    digit_before: cython.bint = kind_of(text[at - 1]) == DIGIT
    digit_after: cython.bint = kind_of(text[at + 1]) == DIGIT
    if mark in ",:":
        if not (numeric and digit_before and digit_after):
            return False
        if is_full_width(text[at]) and not (
            is_full_width(text[at - 1]) and is_full_width(text[at + 1])
        ):
            return False
        return mark == ":" or (
            at - part <= 3
            and (part == start or half_width(text[part - 1]) == ",")
            and is_thousands_group(text + at + 1)
        )
    if mark == ".":
        # `1.Java` is an item of a list; `3.x` is a version.
        return (
            digit_after
            or not (numeric and digit_before and part == start and at - start <= 2)
            or not is_alphanumeric(text[at + 2])
        )
    if mark in "-+" and numeric and digit_after:
        return half_width(text[at - 1]) in "eE"  # `1e-5` is a number; `3-5` is a range
    if mark in "'’&":
        return not digit_before and not digit_after
    return mark != "+"


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def word_end(text: p_uint, start: Py_ssize_t) -> Py_ssize_t:
    """The end of a number or an alphabetic word: `3.14%`, `1,000`, `utf-8`, `Vue.js`, `C++11`."""
    at: Py_ssize_t = start
    while True:
        part: Py_ssize_t = at
        while is_alphanumeric(text[at]) or EXTEND <= grapheme_property(text[at]) <= SPACING_MARK:
            at += 1
        if joins_parts(text, start, part, at):
            at += 1
            continue
        mark = half_width(text[at])
        if kind_of(text[at - 1]) == DIGIT:
            return at + (mark in "%‰‱")
        if mark == "+" and half_width(text[at + 1]) == "+":
            at += 2
        elif mark in "#+" and at - start == 1 and kind_of(text[at + 1]) != LETTER:
            at += 1  # only after one letter: `#tag#` and `Java+MySQL` end before the mark
            if mark == "+":
                return at - (kind_of(text[at]) == DIGIT)
        else:
            return at
        if kind_of(text[at]) != DIGIT:
            return at
