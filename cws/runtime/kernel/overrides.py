"""Apply a user's words to the model's cuts."""

import cython
from cython import Py_ssize_t, p_uchar, p_uint, ulonglong

from cws.runtime.constants import (
    CUT,
    IN_GRAPHEME,
    LONGEST_USER_WORD,
    NO_CUT,
    SURE,
    USER_FORCED,
)
from cws.runtime.kernel.userwords import (
    CUT_BEFORE,
    MAY_BE_WORD,
    MAY_CONTINUE,
    UserTable,
    extend_hash,
)

SCREENED_AT_ONCE = 256
# A match outranks another by being forced, then longer, then nearer to the model's own cuts.
Match = cython.struct(rank=cython.int, length=Py_ssize_t, record=p_uint)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_protected(gap: cython.int) -> cython.bint:
    """Whether a gap lies in a word that a rule holds together or the model is sure of."""
    return (gap & (NO_CUT | SURE) != 0) & (gap & CUT == 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def best_match(
    table: UserTable, text: p_uint, gaps: p_uchar, start: Py_ssize_t, limit: Py_ssize_t
) -> Match:  # type: ignore[valid-type]
    """The best user word that may be cut out at `start`, ending by `limit`. Rank 0 is none."""
    best = Match(0, 0, cython.NULL)
    if gaps[start] & IN_GRAPHEME or (is_protected(gaps[start]) and not table.has_overrides):
        return best
    state: ulonglong = 0
    end: Py_ssize_t
    for end in range(start + 1, min(limit, start + LONGEST_USER_WORD) + 1):
        state = extend_hash(state, text[end - 1])
        hints = table.hints(state)
        if hints & MAY_BE_WORD and not gaps[end] & IN_GRAPHEME:
            record = table.record(state, text + start, end - start)
            forced: cython.int = record[1] & USER_FORCED
            if forced or (record[1] and not (is_protected(gaps[start]) or is_protected(gaps[end]))):
                rank: cython.int = forced << 12 | (end - start) << 2
                rank += (gaps[start] & CUT) + (gaps[end] & CUT)
                if rank > best.rank:
                    best = Match(rank, end - start, record)
        if not hints & MAY_CONTINUE:
            break
    return best


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def settle(
    table: UserTable, text: p_uint, gaps: p_uchar, start: Py_ssize_t, limit: Py_ssize_t
) -> Py_ssize_t:
    """Cut out the best match at `start` that no better one overlaps. Return its length, or 0."""
    match = cython.declare(Match, best_match(table, text, gaps, start, limit))
    rival = cython.declare(Match)
    i: Py_ssize_t = 1
    while i < match.length:
        rival = best_match(table, text, gaps, start + i, limit)
        if rival.rank > match.rank:
            match = best_match(table, text, gaps, start, start + i)
            i = 0
        i += 1
    if match.length:
        gaps[start] |= CUT
        gaps[start + match.length] |= CUT
        for i in range(1, match.length):
            split: cython.bint = (
                match.record[2 + i] & CUT_BEFORE != 0 and not gaps[start + i] & IN_GRAPHEME
            )
            gaps[start + i] = CUT if split else NO_CUT
    return match.length


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def screen(
    table: UserTable,
    text: p_uint,
    gaps: p_uchar,
    count: Py_ssize_t,
    limit: Py_ssize_t,
    promising: p_uchar,
) -> cython.void:
    """Flag the starts where a user word might change the cuts, without branching on the text."""
    starts = cython.declare(cython.int[SCREENED_AT_ONCE + 1])
    states = cython.declare(cython.ulonglong[SCREENED_AT_ONCE + 1])
    all_hints = cython.declare(cython.int[SCREENED_AT_ONCE])
    # Whether the model's own word ends elsewhere, or has not begun, at this length.
    differs = cython.declare(cython.uchar[SCREENED_AT_ONCE + 1])
    overrides: cython.int = table.has_overrides
    alive: Py_ssize_t = 0
    length: Py_ssize_t
    i: Py_ssize_t
    for i in range(count):
        promising[i] = 0
        starts[alive], states[alive], differs[alive] = i, 0, overrides | (gaps[i] & CUT == 0)
        alive += overrides | (not is_protected(gaps[i]))
    for length in range(1, LONGEST_USER_WORD + 1):
        while alive and starts[alive - 1] + length > limit:
            alive -= 1
        if not alive:
            return
        continuing: Py_ssize_t = 0
        for i in range(alive):
            states[i] = extend_hash(states[i], text[starts[i] + length - 1])
            all_hints[i] = table.hints(states[i])
        for i in range(alive):
            start, state, hints = starts[i], states[i], all_hints[i]
            gap: cython.int = gaps[start + length]
            is_cut: cython.int = gap & CUT
            changes: cython.int = (differs[i] | is_cut ^ 1) & (overrides | (not is_protected(gap)))
            promising[start] |= changes & (hints & MAY_BE_WORD != 0)
            starts[continuing], states[continuing] = start, state
            differs[continuing] = differs[i] | is_cut
            continuing += hints & MAY_CONTINUE
        alive = continuing


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def apply_user_words(table: UserTable, text: p_uint, gaps: p_uchar, end: Py_ssize_t) -> cython.void:
    """Rework the cuts of one line."""
    promising = cython.declare(cython.uchar[SCREENED_AT_ONCE])
    settled: Py_ssize_t = 0
    block: Py_ssize_t
    i: Py_ssize_t
    for block in range(0, end, SCREENED_AT_ONCE):
        count: Py_ssize_t = min(SCREENED_AT_ONCE, end - block)
        screen(table, text + block, gaps + block, count, end - block, promising)
        for i in range(count):
            # A word just cut out may have freed a gap that was screened as protected.
            if block + i < settled or not (promising[i] or block + i == settled > 0):
                continue
            # The model's word around this start competes too, if it is a user word.
            at: Py_ssize_t = block + i
            while at > settled and not gaps[at] & CUT:
                at -= 1
            length: Py_ssize_t = 0
            while at <= block + i:
                length = settle(table, text, gaps, at, end)
                at += max(length, 1)
            settled = at
