"""Sum each position's rows of the character, mark and n-gram tables."""

import cython
from cython import Py_ssize_t, p_float, p_schar
from cython.cimports.hints import prefetch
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
def add_bytes(
    total: cython.restrict[p_float], values: p_schar, scale: cython.float, count: Py_ssize_t
) -> cython.void:
    k: Py_ssize_t
    for k in range(count):
        total[k] += scale * values[k]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def prefetch_rows(
    network: Network, features: Features, first: Py_ssize_t, end: Py_ssize_t
) -> cython.void:
    """Start fetching what `embed` will read, while other work goes on."""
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
    output: p_float,
    gathered: p_schar,
    first: Py_ssize_t,
    end: Py_ssize_t,
    width: Py_ssize_t,
) -> cython.void:
    stride = whole_lanes(width)
    characters, ngrams, marks = network.characters, network.ngrams, network.marks
    symbol_of_row, ngram_of_row, marks_of_row = features.symbols, features.ngrams, features.marks
    row: Py_ssize_t
    i: Py_ssize_t
    # Bytes convert to floats at full vector width only in one long run, so gather them first.
    for row in range(first, end):
        memcpy(gathered + row * stride, ngrams + ngram_of_row[row] * width, width)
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
    add_bytes(
        output + first * stride,
        gathered + first * stride,
        network.ngram_scale,
        (end - first) * stride,
    )
