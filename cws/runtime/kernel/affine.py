"""The one matrix product behind convolutions, LSTM gates and output layers.

Every build adds the same products in the same order, and none fuses them, so all builds give
the same bits.
"""

import cython
from cython import Py_ssize_t, p_float, p_int

from cws.runtime.constants import LANES, RELU, SIGMOID, SWISH, TANH

TILE = 8  # rows whose sums stay in registers; setup.py sets it for each instruction set

# One run of a layer's inputs: `width` floats at `offset + row * stride` of the activations.
Source = cython.struct(offset=Py_ssize_t, stride=Py_ssize_t, width=Py_ssize_t)
Layer = cython.struct(
    weights=p_float,  # for each LANES outputs: their biases, then their weights input by input
    inputs=Py_ssize_t,
    outputs=Py_ssize_t,
    sources=cython.pointer[Source],
    source_count=Py_ssize_t,
    activation=cython.int,
    direction=cython.int,  # 1 or -1 for an LSTM
    target=Source,
    reach=Py_ssize_t,  # how far from a row the later layers read this one
    read_across_rows=cython.bint,
)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def cubic(
    x: cython.float, a: cython.float, b: cython.float, c: cython.float, d: cython.float
) -> cython.float:
    return a + x * (b + x * (c + x * d))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fast_tanh(value: cython.float) -> cython.float:
    """Lambert's continued fraction at half the angle, doubled. Unlike libm's, it vectorises."""
    one: cython.float = 1  # a bare literal would make the arithmetic double
    limit: cython.float = 4.5
    x: cython.float = max(-limit, min(limit, value / (one + one)))
    square: cython.float = x * x
    half: cython.float = (
        x * cubic(square, 135135, 17325, 378, 1) / cubic(square, 135135, 62370, 3150, 28)
    )
    return (half + half) / (one + half * half)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fast_sigmoid(value: cython.float) -> cython.float:
    half: cython.float = 0.5
    return half + half * fast_tanh(half * value)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def squash(activation: cython.int, values: p_float, count: Py_ssize_t) -> cython.void:
    i: Py_ssize_t
    if activation == TANH:
        for i in range(count):
            values[i] = fast_tanh(values[i])
    elif activation == SIGMOID:
        for i in range(count):
            values[i] = fast_sigmoid(values[i])
    elif activation == SWISH:
        for i in range(count):
            values[i] *= fast_sigmoid(values[i])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def multiply_tile(
    layer: cython.pointer[Layer],
    weights: p_float,
    activations: p_float,
    rows: p_int,
    output: p_float,
    stride: Py_ssize_t,
    output_rows: p_int,
    size: Py_ssize_t,
) -> cython.void:
    """Compute LANES outputs for `size` rows. Callers pass a constant size, so the loops unroll."""
    sums = cython.declare(cython.float[TILE * LANES])
    inputs = cython.declare(p_float[TILE])
    row: Py_ssize_t
    lane: Py_ssize_t
    index: Py_ssize_t
    k: Py_ssize_t
    for row in range(size):
        for lane in range(LANES):
            sums[row * LANES + lane] = weights[lane]
    for index in range(layer.source_count):
        source = layer.sources[index]
        for row in range(size):
            inputs[row] = activations + source.offset + rows[row] * source.stride
        for k in range(source.width):
            weights += LANES
            for row in range(size):
                value = inputs[row][k]
                for lane in range(LANES):
                    sums[row * LANES + lane] += value * weights[lane]
    floor: cython.float = 0 if layer.activation == RELU else -3e38
    for row in range(size):
        target = output + output_rows[row] * stride
        for lane in range(LANES):
            target[lane] = max(floor, sums[row * LANES + lane])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def affine(
    layer: cython.pointer[Layer],
    activations: p_float,
    rows: p_int,
    count: Py_ssize_t,
    output: p_float,
    stride: Py_ssize_t,
    output_rows: p_int,
) -> cython.void:
    """Apply a layer at the listed rows, writing the result for rows[i] to output_rows[i]."""
    panel: Py_ssize_t
    i: Py_ssize_t
    for panel in range(0, layer.outputs, LANES):
        weights = layer.weights + panel * (layer.inputs + 1)
        target = output + panel
        i = 0
        while i + TILE <= count:
            multiply_tile(
                layer, weights, activations, rows + i, target, stride, output_rows + i, TILE
            )
            i += TILE
        if TILE > 4 and i + 4 <= count:
            multiply_tile(layer, weights, activations, rows + i, target, stride, output_rows + i, 4)
            i += 4
        if i + 2 <= count:
            multiply_tile(layer, weights, activations, rows + i, target, stride, output_rows + i, 2)
            i += 2
        if i < count:
            multiply_tile(layer, weights, activations, rows + i, target, stride, output_rows + i, 1)
    if layer.activation > RELU:
        for i in range(count):
            squash(layer.activation, output + output_rows[i] * stride, layer.outputs)
