"""The one matrix product behind convolutions, LSTM gates and output layers.

Every build adds the same products in the same order, and none fuses them, so all builds give
the same bits.
"""

import cython
from cython import Py_ssize_t, p_float, p_int
from cython.cimports.externals import prefetch

from cws.runtime.constants import LANES, RELU, SIGMOID, SWISH, TANH

# A panel is LANES outputs, and a tile is some rows of some panels.
TILE = 8  # rows times panels whose sums stay in registers; setup.py sets it for each build
PANELS_AT_ONCE = 4
ROWS_AT_ONCE = 128  # their inputs stay in the cache while the weights go by

# One run of a layer's inputs: `width` floats at `offset + row * stride` of the activations.
Source = cython.struct(offset=Py_ssize_t, stride=Py_ssize_t, width=Py_ssize_t)
Layer = cython.struct(
    weights=p_float,  # for each LANES outputs: their biases, then their weights input by input
    inputs=Py_ssize_t,
    sources=cython.pointer[Source],
    source_count=Py_ssize_t,
    activation=cython.int,
    target=Source,
    direction=cython.int,  # 1 or -1 for an LSTM's recurrence, which adds to its target, the gates
    state=Source,  # where that writes what it makes of them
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
    activations: p_float,
    rows: p_int,
    first_panel: Py_ssize_t,
    height: Py_ssize_t,
    panels: Py_ssize_t,
    ahead: Py_ssize_t,
) -> cython.void:
    """Compute some panels for `height` rows. Callers pass constant sizes, so the loops unroll."""
    sums = cython.declare(cython.float[2 * TILE * LANES])
    inputs = cython.declare(p_float[TILE])
    panel_size = (layer.inputs + 1) * LANES
    weights = layer.weights + first_panel * panel_size
    output, stride = activations + layer.target.offset + first_panel * LANES, layer.target.stride
    row: Py_ssize_t
    cell: Py_ssize_t  # row * panels + panel: GCC unrolls one flat loop, but not two nested
    lane: Py_ssize_t
    k: Py_ssize_t
    for cell in range(height * panels):
        start = weights + cell % panels * panel_size
        if layer.direction:
            start = output + rows[cell // panels] * stride + cell % panels * LANES
        for lane in range(LANES):
            sums[cell * LANES + lane] = start[lane]
    # Loops that test at the end let the compiler keep the sums and pointers in registers.
    source = layer.sources
    while True:
        for row in range(height):
            inputs[row] = activations + source.offset + rows[row] * source.stride
        k = 0
        while True:
            weights += LANES
            if panels == 2:
                prefetch(weights + ahead * panel_size)
            for cell in range(height * panels):
                value, column = inputs[cell // panels][k], weights + cell % panels * panel_size
                for lane in range(LANES):
                    sums[cell * LANES + lane] += value * column[lane]
            k += 1
            if k == source.width:
                break
        source += 1
        if source == layer.sources + layer.source_count:
            break
    floor: cython.float = 0 if layer.activation == RELU else -3e38
    for cell in range(height * panels):
        target = output + rows[cell // panels] * stride + cell % panels * LANES
        for lane in range(LANES):
            target[lane] = max(floor, sums[cell * LANES + lane])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def multiply_panel(
    layer: cython.pointer[Layer],
    activations: p_float,
    rows: p_int,
    count: Py_ssize_t,
    panel: Py_ssize_t,
) -> cython.void:
    i: Py_ssize_t = 0
    while i + TILE <= count:
        multiply_tile(layer, activations, rows + i, panel, TILE, 1, 0)
        i += TILE
    if TILE > 4 and i + 4 <= count:
        multiply_tile(layer, activations, rows + i, panel, 4, 1, 0)
        i += 4
    if i + 2 <= count:
        multiply_tile(layer, activations, rows + i, panel, 2, 1, 0)
        i += 2
    if i < count:
        multiply_tile(layer, activations, rows + i, panel, 1, 1, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def multiply_panels(
    layer: cython.pointer[Layer],
    activations: p_float,
    rows: p_int,
    count: Py_ssize_t,
    panel: Py_ssize_t,
) -> cython.void:
    """Several panels side by side share each input, and give even one row parallel sums."""
    tiled: Py_ssize_t = count - count % (TILE // 2) if count > 1 else 0
    pair: Py_ssize_t
    i: Py_ssize_t
    for pair in range(panel, panel + PANELS_AT_ONCE, 2):
        for i in range(0, tiled, TILE // 2):
            # The tiles take turns to fetch the next two panels, which may be far away in memory.
            multiply_tile(layer, activations, rows + i, pair, TILE // 2, 2, 2 + (i > 0))
    for i in range(tiled, count):
        multiply_tile(layer, activations, rows + i, panel, 1, PANELS_AT_ONCE, 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def affine(
    layer: cython.pointer[Layer],
    activations: p_float,
    rows: p_int,
    count: Py_ssize_t,
    backwards: cython.bint,
) -> cython.void:
    """Apply a layer at the listed rows.

    Going `backwards` every other time starts with the weights that are still in the cache.
    """
    panels: Py_ssize_t = layer.target.stride // LANES
    grouped: Py_ssize_t = panels - panels % PANELS_AT_ONCE
    block: Py_ssize_t
    panel: Py_ssize_t
    i: Py_ssize_t
    for block in range(0, count, ROWS_AT_ONCE):
        size: Py_ssize_t = min(ROWS_AT_ONCE, count - block)
        for panel in range(0, grouped, PANELS_AT_ONCE):
            first = grouped - PANELS_AT_ONCE - panel if backwards else panel
            multiply_panels(layer, activations, rows + block, size, first)
        for panel in range(grouped, panels):
            multiply_panel(layer, activations, rows + block, size, panel)
    if layer.activation > RELU:
        for i in range(count):
            output = activations + layer.target.offset + rows[i] * layer.target.stride
            squash(layer.activation, output, layer.target.width)
