"""Sum each position's rows of the character, mark and n-gram tables."""

import cython
from cython import Py_ssize_t, p_float, p_int, p_schar
from cython.cimports.externals import prefetch
from cython.cimports.libc.string import memcpy

from cws.runtime.kernel.features import Features
from cws.runtime.kernel.network import Network, whole_lanes


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add_three(
    total: cython.restrict[p_float],
    first: p_float,
    second: p_float,
    third: p_float,
    width: Py_ssize_t,
) -> cython.void:
    k: Py_ssize_t
    for k in range(width):
        total[k] = first[k] + second[k] + third[k]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add_row(total: cython.restrict[p_float], row: p_float, width: Py_ssize_t) -> cython.void:
    k: Py_ssize_t
    for k in range(width):
        total[k] += row[k]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def widen(
    floats: cython.restrict[p_float], values: p_schar, scale: cython.float, count: Py_ssize_t
) -> cython.void:
    k: Py_ssize_t
    for k in range(count):
        floats[k] = scale * values[k]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def prefetch_rows(
    network: Network, features: Features, first: Py_ssize_t, end: Py_ssize_t
) -> cython.void:
    """Start fetching what `embed` may read, while other work goes on."""
    characters, ngrams, width = network.characters, network.ngrams, network.width
    symbol_of_row, ngram_of_row = features.symbols, features.ngrams
    row: Py_ssize_t
    for row in range(first, end):
        prefetch(ngrams + ngram_of_row[row] * width)
        prefetch(characters + symbol_of_row[row] * width)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def embed(
    network: Network,
    features: Features,
    rows: p_int,
    count: Py_ssize_t,
    output: p_float,
    scratch: p_float,
    width: Py_ssize_t,
) -> cython.void:
    """Embed the listed rows; the others are left with nonsense. Scratch takes 5 bytes a value."""
    stride = whole_lanes(width)
    characters, ngrams, marks = network.characters, network.ngrams, network.marks
    symbol_of_row, ngram_of_row, marks_of_row = features.symbols, features.ngrams, features.marks
    gathered = cython.cast(p_schar, scratch + count * stride)
    i: Py_ssize_t
    # Bytes convert to floats at full vector width only in one long run, so gather them first.
    for i in range(count):
        row: Py_ssize_t = rows[i]
        memcpy(gathered + i * stride, ngrams + ngram_of_row[row] * width, width)
        add_three(
            output + row * stride,
            characters + symbol_of_row[row] * width,
            marks + marks_of_row[2 * row] * width,
            marks + marks_of_row[2 * row + 1] * width,
            width,
        )
    extras = features.extras
    for i in range(features.extra_count):
        add_row(output + extras[2 * i] * stride, marks + extras[2 * i + 1] * width, width)
    widen(scratch, gathered, network.ngram_scale, count * stride)
    for i in range(count):
        add_row(output + rows[i] * stride, scratch + i * stride, width)
