"""Viterbi decoding: BMES under constraints, and any tag set with a beam."""

import cython
from cython import Py_ssize_t, longlong, p_int, p_longlong, p_uchar

from cws.runtime.constants import CONSTRAINTS, LANES, MUST_CUT, NO_CUT
from cws.runtime.kernel.network import whole_lanes

# Tags in the model's order.
TAG_B = 0
TAG_M = 1
TAG_E = 2
TAG_S = 3
IMPOSSIBLE = -0x2000000000000000
UNREACHED = -0x40000000
# Paths that trail the best by e^8 are dropped when there are many tags.
BEAM = 32768


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def begin_bmes(best: p_longlong, scores: p_int) -> cython.void:
    best[TAG_M] = best[TAG_E] = IMPOSSIBLE
    best[TAG_B], best[TAG_S] = scores[TAG_B], scores[TAG_S]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def advance_bmes(
    best: p_longlong, transitions: p_int, scores: p_int, gaps: p_uchar, count: Py_ssize_t
) -> cython.void:
    """Extend the four best paths. Each tag has two legal predecessors, so one bit points back."""
    b: longlong = best[TAG_B]
    m: longlong = best[TAG_M]
    e: longlong = best[TAG_E]
    s: longlong = best[TAG_S]
    after_b, after_m = transitions + TAG_B * LANES, transitions + TAG_M * LANES
    after_e, after_s = transitions + TAG_E * LANES, transitions + TAG_S * LANES
    b_m, b_e, m_m, m_e = after_b[TAG_M], after_b[TAG_E], after_m[TAG_M], after_m[TAG_E]
    e_b, e_s, s_b, s_s = after_e[TAG_B], after_e[TAG_S], after_s[TAG_B], after_s[TAG_S]
    i: Py_ssize_t
    for i in range(count):
        emitted = scores + i * LANES
        gap: cython.int = gaps[i]
        # A state is (ends a word) << 1 | (starts a word); its bit says if the previous starts one.
        gaps[i] = (
            gap
            | (b + b_m > m + m_m)
            | (s + s_b > e + e_b) << 1
            | (b + b_e > m + m_e) << 2
            | (s + s_s > e + e_s) << 3
        )
        b, m, e, s = (
            max(e + e_b, s + s_b) + emitted[TAG_B],
            max(b + b_m, m + m_m) + emitted[TAG_M],
            max(b + b_e, m + m_e) + emitted[TAG_E],
            max(e + e_s, s + s_s) + emitted[TAG_S],
        )
        if gap & (MUST_CUT | NO_CUT):
            if gap & NO_CUT:
                b = s = IMPOSSIBLE
            else:
                m = e = IMPOSSIBLE
    best[TAG_B], best[TAG_M], best[TAG_E], best[TAG_S] = b, m, e, s


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def finish_bmes(best: p_longlong, gaps: p_uchar, count: Py_ssize_t) -> cython.void:
    """Follow the back-pointers of a whole line, replacing them with the cuts."""
    state: cython.uint = 2 + (best[TAG_S] > best[TAG_E])
    i: Py_ssize_t
    for i in range(count - 1, -1, -1):
        gap: cython.uint = gaps[i]
        gaps[i] = gap & CONSTRAINTS | state & 1
        state = (state & 1) << 1 | (gap >> state) & 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def advance_tags(
    best: p_int, transitions: p_int, tags: Py_ssize_t, scores: p_int, pointers: p_uchar
) -> cython.void:
    """Extend the best path to each tag by one position. best[tags] is the text's edge."""
    stride = whole_lanes(tags + 1)
    extended = cython.declare(cython.int[256])
    survivors = cython.declare(cython.int[257])
    origins = cython.declare(cython.int[256])
    # A byte for each path, read eight at a time, since few stay within the beam.
    groups = cython.declare(cython.ulonglong[32])
    survives = cython.cast(p_uchar, cython.address(groups[0]))
    tag: Py_ssize_t
    group: Py_ssize_t
    i: Py_ssize_t
    count: Py_ssize_t = 0
    top: cython.int = UNREACHED
    for tag in range(stride):
        top = max(top, best[tag])
        extended[tag] = UNREACHED
    for tag in range(stride):
        survives[tag] = best[tag] >= top - BEAM
    for group in range(stride // 8):
        if groups[group]:
            for tag in range(8 * group, 8 * group + 8):
                survivors[count] = tag
                count += survives[tag]
    for i in range(count):
        origin: cython.int = survivors[i]
        row = transitions + origin * stride
        path: cython.int = best[origin] - top
        for tag in range(stride):
            score: cython.int = path + row[tag]
            origins[tag] = origin if score > extended[tag] else origins[tag]
            extended[tag] = max(extended[tag], score)
    for tag in range(tags):
        pointers[tag] = origins[tag]
        best[tag] = extended[tag] + scores[tag]
    best[tags] = UNREACHED
