"""A model's weights, laid out for the loops that read them. Read-only once built."""

from typing import Any

import cython
from cython import Py_ssize_t, p_float, p_int, p_schar

from cws.runtime.constants import LANES, LONGEST_WORD, SCORE_SCALE
from cws.runtime.kernel.affine import Layer, Source
from cws.runtime.kernel.lexicon import Lexicon
from cws.runtime.kernel.memory import Arena, address_of
from cws.runtime.kernel.votes import Votes
from cws.runtime.kernel.weights import halve, pack

# A BiLSTM reads a long line in pieces, each with this much more context on both sides.
LSTM_OVERLAP = 48
LSTM_PIECE = 256
# An LSTM steps through all of a window's pieces together, so its window is larger.
LSTM_WINDOW = 4096
CNN_PIECE = 480
# One sentence reads an LSTM's weights at every step, and this many outgrow the cache.
HALVED_FROM = 0x40000


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def whole_lanes(width: Py_ssize_t) -> Py_ssize_t:
    return (width + LANES - 1) // LANES * LANES


@cython.final
@cython.cclass
class Network:
    arena: Arena
    tensors: dict
    lexicon = cython.declare(Lexicon, visibility="readonly")
    votes: Votes
    width: Py_ssize_t
    reach: Py_ssize_t  # how far from a row the layers read the embeddings
    characters: p_float
    marks: p_float
    ngrams: p_schar
    ngram_scale: cython.float
    layers: cython.pointer[Layer]
    layer_count: Py_ssize_t
    exit_after: Py_ssize_t  # the layer that gives the early scores, or -1
    exit_margin: cython.float
    tags: Py_ssize_t
    transitions: (
        p_int  # (tags + 1) rows of whole lanes; the last row and column are the text's edge
    )
    scores: Source
    gap: Py_ssize_t  # blank rows between pieces: the longest step that any layer takes
    context: Py_ssize_t  # how far a position's scores depend on its neighbours
    piece: Py_ssize_t
    rows: Py_ssize_t
    activation_count: Py_ssize_t
    gate_count: Py_ssize_t
    products = cython.declare(Py_ssize_t, visibility="readonly")  # at most, for each position

    def __init__(
        self, lexicon: Lexicon, plan: Any, tensors: dict, transitions: list, vote_margin: int
    ) -> None:
        """`tensors` must have passed the shape checks of cws.model."""
        self.arena = Arena()
        self.lexicon, self.tensors = lexicon, tensors
        self.votes = Votes(tensors, vote_margin)
        self.width = plan.widths[0]
        self.characters = self.aligned(tensors["characters"])
        self.marks = self.aligned(tensors["marks"])
        self.ngrams = cython.cast(p_schar, address_of(tensors["ngrams"]))
        self.ngram_scale = tensors["ngram_scale"][0]
        self.gap = plan.gap
        recurrent = any([step.direction for step in plan.steps])
        # A gap depends on the rows on both sides of it, and on the votes of two more each way.
        self.context = LSTM_OVERLAP if recurrent else max(plan.reaches[0], 2) + LONGEST_WORD
        self.piece = LSTM_PIECE if recurrent else max(CNN_PIECE, 4 * self.context)
        self.rows = LSTM_WINDOW if recurrent else self.piece + 2 * (self.context + self.gap)
        self.reach = self.rows if recurrent else plan.reaches[0]
        self.lay_out(plan, tensors)
        self.exit_margin = plan.exit_margin
        self.tags = len(transitions) - 1
        stride = whole_lanes(self.tags + 1)
        self.transitions = cython.cast(p_int, self.arena.take(4 * stride * (self.tags + 1)))
        for source, row in enumerate(transitions):
            for target, score in enumerate(row):
                self.transitions[source * stride + target] = round(score * SCORE_SCALE)

    @cython.cfunc
    def aligned(self, table: Any) -> p_float:
        source = cython.cast(p_float, address_of(table))
        count: Py_ssize_t = table.nbytes // 4
        copy = cython.cast(p_float, self.arena.take(4 * count))
        i: Py_ssize_t
        for i in range(count):
            copy[i] = source[i]
        return copy

    @cython.cfunc
    def lay_out(self, plan: Any, tensors: dict) -> None:
        """Give each of the plan's buffers a place among the activations, and each step a layer.

        An LSTM takes two, so that its inputs fill the gates of all rows before it steps.
        """
        self.gate_count = max([4 * plan.widths[s.target] * abs(s.direction) for s in plan.steps])
        widths, offsets = [*plan.widths, self.gate_count], []
        gates = len(widths) - 1
        for width in widths:
            offsets.append(self.activation_count)
            self.activation_count += whole_lanes(width) * (self.rows + LONGEST_WORD)
        self.layers = cython.cast(
            cython.pointer[Layer], self.arena.take(2 * cython.sizeof(Layer) * len(plan.steps))
        )
        self.exit_after = -1
        shifted = set([buffer for step in plan.steps for buffer, shift in step.sources if shift])
        packed: dict = {}  # a shared block is packed once
        for step in plan.steps:
            if step.name == "exit":
                self.exit_after = self.layer_count
            kernel, bias = tensors[f"{step.name}/kernel"], tensors[f"{step.name}/bias"]
            if step.direction:
                layer = self.add_layer(step.sources[:1], gates, offsets, widths)
                layer.reach = self.rows
                pack(self.arena, layer, kernel, bias)
                kernel = kernel[layer.inputs * layer.target.width :]
                layer = self.add_layer(step.sources[1:], gates, offsets, widths)
                layer.reach, layer.direction = self.rows, step.direction
            else:
                layer = self.add_layer(step.sources, step.target, offsets, widths)
                layer.reach, layer.activation = plan.reaches[step.target], step.activation
            layer.state = locate(offsets[step.target], widths[step.target], 0)
            layer.read_across_rows = step.target in shifted
            if packed.setdefault(step.name, self.layer_count - 1) == self.layer_count - 1:
                pack(self.arena, layer, kernel, bias)
            else:
                layer.weights = self.layers[cython.cast(Py_ssize_t, packed[step.name])].weights
            if step.direction and len(kernel) >= HALVED_FROM:
                halve(self.arena, layer)
        self.scores = self.layers[self.layer_count - 1].target

    @cython.cfunc
    def add_layer(
        self, sources: tuple, target: int, offsets: list, widths: list
    ) -> cython.pointer[Layer]:
        layer = self.layers + self.layer_count
        self.layer_count += 1
        layer.sources = cython.cast(
            cython.pointer[Source], self.arena.take(cython.sizeof(Source) * len(sources))
        )
        for buffer, shift in sources:
            add_source(layer, offsets[buffer], widths[buffer], shift)
            layer.inputs += widths[buffer]
        layer.target = locate(offsets[target], widths[target], 0)
        self.products += layer.inputs * layer.target.width
        return layer


@cython.cfunc
def add_source(
    layer: cython.pointer[Layer], offset: Py_ssize_t, width: Py_ssize_t, shift: Py_ssize_t
) -> None:
    """Taps that lie side by side in memory become one run."""
    source = layer.sources + layer.source_count
    source[0] = locate(offset, width, shift)
    previous = source - 1
    if (
        layer.source_count
        and previous.stride == source.stride
        and previous.offset + previous.width == source.offset
    ):
        previous.width += width
    else:
        layer.source_count += 1


@cython.cfunc
def locate(offset: Py_ssize_t, width: Py_ssize_t, shift: Py_ssize_t) -> Source:
    return Source(offset + shift * whole_lanes(width), whole_lanes(width), width)
