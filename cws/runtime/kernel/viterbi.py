"""Viterbi decoding: BMES under constraints, and any tag set with a beam."""

import cython
from cython import Py_ssize_t, longlong, p_int, p_longlong, p_uchar

from cws.runtime.constants import CONSTRAINTS, CUT, LANES, UNSURE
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
def obey_gap(best: p_longlong, gap: cython.int) -> cython.void:
    """Rule out the tags that contradict a settled gap before them."""
    impossible: longlong = IMPOSSIBLE
    start_cost: longlong = impossible * (gap & (CUT | UNSURE) == 0)
    join_cost: longlong = impossible * (gap & (CUT | UNSURE) == CUT)
    best[TAG_B] = max(best[TAG_B] + start_cost, impossible)
    best[TAG_S] = max(best[TAG_S] + start_cost, impossible)
    best[TAG_M] = max(best[TAG_M] + join_cost, impossible)
    best[TAG_E] = max(best[TAG_E] + join_cost, impossible)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def begin_bmes(best: p_longlong, scores: p_int, gap: cython.int) -> cython.void:
    tag: Py_ssize_t
    for tag in range(4):
        best[tag] = scores[tag]
    obey_gap(best, gap)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def advance_bmes(best: p_longlong, transitions: p_int, scores: p_int, gap: p_uchar) -> cython.void:
    """Extend the four best paths. Each tag has two legal predecessors, so one bit points back."""
    after_b, after_m = transitions + TAG_B * LANES, transitions + TAG_M * LANES
    after_e, after_s = transitions + TAG_E * LANES, transitions + TAG_S * LANES
    b_m, b_e = best[TAG_B] + after_b[TAG_M], best[TAG_B] + after_b[TAG_E]
    m_m, m_e = best[TAG_M] + after_m[TAG_M], best[TAG_M] + after_m[TAG_E]
    e_b, e_s = best[TAG_E] + after_e[TAG_B], best[TAG_E] + after_e[TAG_S]
    s_b, s_s = best[TAG_S] + after_s[TAG_B], best[TAG_S] + after_s[TAG_S]
    best[TAG_B], best[TAG_S] = max(e_b, s_b) + scores[TAG_B], max(e_s, s_s) + scores[TAG_S]
    best[TAG_M], best[TAG_E] = max(b_m, m_m) + scores[TAG_M], max(b_e, m_e) + scores[TAG_E]
    obey_gap(best, gap[0])
    # A state is (ends a word) << 1 | (starts a word); its bit says if the previous starts one.
    pointers: cython.int = (b_m > m_m) | (s_b > e_b) << 1 | (b_e > m_e) << 2 | (s_s > e_s) << 3
    gap[0] = gap[0] & CONSTRAINTS | pointers


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def finish_bmes(best: p_longlong, gaps: p_uchar, count: Py_ssize_t) -> cython.void:
    """Follow the back-pointers from a settled gap, replacing them with the cuts."""
    before_cut: cython.uint = 2 + (best[TAG_S] > best[TAG_E])
    before_join: cython.uint = best[TAG_B] > best[TAG_M]
    state: cython.uint = before_cut if gaps[count] & CUT else before_join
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
