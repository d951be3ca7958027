"""One thread's scratch space for segmenting: texts go in, and their cuts come out."""

import cython
from cython import Py_ssize_t, p_int, p_uchar, p_uint, p_ulonglong
from cython.cimports.libc.string import memset

from cws.runtime.constants import CUT, LANES, LONGEST_WORD
from cws.runtime.kernel.certainty import mark_sure_gaps
from cws.runtime.kernel.characters import read_codes
from cws.runtime.kernel.embedding import prefetch_rows
from cws.runtime.kernel.memory import Arena
from cws.runtime.kernel.network import Network
from cws.runtime.kernel.overrides import apply_user_words
from cws.runtime.kernel.rules import mark_line
from cws.runtime.kernel.userwords import UserTable
from cws.runtime.kernel.viterbi import advance_bmes, begin_bmes, finish_bmes
from cws.runtime.kernel.window import Piece, Window

# The rules and the string cache read a few characters past the last text.
TEXT_SLACK = 8
# Larger buffers are given back after each call.
KEPT_CHARACTERS = 0x80000
# A text this short has too few cache misses to overlap, so it fetches what it may not need.
SHORT_TEXT = 24
# Below this, handing over the GIL costs more than the work.
RELEASE_GIL_FROM = 256


@cython.final
@cython.cclass
class Cutter:
    window: Window
    table: UserTable
    arena: Arena
    text: p_uint  # the texts, each followed by a line feed of ours
    gaps: p_uchar
    capacity: Py_ssize_t
    size: Py_ssize_t
    sums: p_ulonglong  # the votes of each of the window's rows
    doubted: p_int  # the rows after the gaps whose votes miss the margin
    unsure: p_int  # those, and the others that the network must decide
    unsure_total: Py_ssize_t
    best: cython.longlong[4]
    stretch: Py_ssize_t  # where Viterbi began
    decoded: Py_ssize_t  # where it goes on, or 0

    def __init__(self, network: Network) -> None:
        self.window = Window(network)
        reached: Py_ssize_t = network.rows + LONGEST_WORD  # by a lexicon word from the last row
        self.sums = cython.cast(p_ulonglong, self.window.arena.take(8 * reached))
        self.doubted = cython.cast(p_int, self.window.arena.take(4 * network.rows))
        self.unsure = cython.cast(p_int, self.window.arena.take(4 * network.rows))

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def reserve(self, characters: Py_ssize_t) -> cython.int:
        """Start afresh, with room for this many characters, counting one more for each text."""
        if characters > self.capacity:
            self.capacity = 0
            self.arena = Arena()
            capacity: Py_ssize_t = max(characters, min(2 * characters, KEPT_CHARACTERS), 1024)
            self.text = cython.cast(p_uint, self.arena.take(4 * (capacity + TEXT_SLACK)))
            self.gaps = cython.cast(p_uchar, self.arena.take(capacity + TEXT_SLACK))
            self.capacity = capacity
        self.size = self.unsure_total = 0
        memset(self.gaps, 0, characters)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def append(self, text: object, start: Py_ssize_t, length: Py_ssize_t) -> cython.void:
        read_codes(text, start, length, self.text + self.size)
        self.size += length + 1
        self.text[self.size - 1] = ord("\n")
        self.gaps[self.size - 1] = CUT

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def run(self) -> cython.void:
        if self.size < RELEASE_GIL_FROM:
            self.cut_lines()
        else:
            with cython.nogil:
                self.cut_lines()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cut_lines(self) -> cython.void:
        """Each line is cut by itself, so its words never depend on what it is batched with."""
        text, gaps = self.text, self.gaps
        line: Py_ssize_t = 0
        while line < self.size:
            end = mark_line(text, gaps, line)
            start: Py_ssize_t = line
            # An appended text's own end is marked already, and never pairs with a carriage return.
            if not (end == line > 0 and text[end] == ord("\n") and text[end - 1] == ord("\r")):
                gaps[end] = CUT
                gaps[line] |= CUT
            while start < end:
                piece = self.window.add(line, start, end)
                if piece == cython.NULL:
                    self.decode_window()
                    continue
                self.window.features.put_characters(
                    self.window.network.lexicon,
                    piece.first,
                    text + piece.first - piece.row_offset,
                    piece.last - piece.first,
                )
                start = piece.end
            line = end + 1
        if self.window.piece_count:
            self.decode_window()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def decode_window(self) -> cython.void:
        first, end = self.window.network.gap, self.window.used - self.window.network.gap
        self.window.features.match_pairs(self.window.network.lexicon, first - 1, end + 1)
        if end - first <= SHORT_TEXT or not self.window.network.votes.margin:
            prefetch_rows(self.window.network, self.window.features, first, end)
        if self.window.network.votes.margin:  # while the longer words are on their way
            self.window.network.votes.tally(self.window.features, first - 1, end + 1, self.sums)
        self.window.features.match_longer(self.window.network.lexicon)
        if self.window.network.votes.margin:
            self.window.network.votes.tally_extras(self.window.features, self.sums)
        unsure = self.unsure
        count: Py_ssize_t = 0
        index: Py_ssize_t
        for index in range(self.window.piece_count):
            count += self.settle(self.window.pieces + index, unsure + count)
        self.unsure_total += count
        if count:
            for index in range(count):
                self.window.want(unsure[index] - 1, unsure[index] + 1)
            self.window.score()
        unsure[count] = self.window.used  # past every piece, so it ends the list
        if self.table.count:
            mark_sure_gaps(self.window, self.gaps, unsure)
        for index in range(self.window.piece_count):
            piece = self.window.pieces + index
            while unsure[0] < piece.last:
                self.decode_gap(piece, unsure[0] - piece.row_offset)
                unsure += 1
            if piece.end == piece.line_end:
                self.finish_stretch(piece.line_end)
                if self.table.count:
                    start, length = piece.line_start, piece.line_end - piece.line_start
                    apply_user_words(self.table, self.text + start, self.gaps + start, length)
        self.window.clear()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def settle(self, piece: cython.pointer[Piece], unsure: p_int) -> Py_ssize_t:
        """Let the rules and the votes settle a piece's gaps, and list the rows of the rest."""
        offset, gaps = piece.row_offset, self.gaps - piece.row_offset
        first, end = max(piece.start, piece.line_start + 1) + offset, piece.end + offset
        if not self.window.network.votes.margin:
            return self.window.network.votes.settle(self.sums, gaps, first, end, unsure)
        # The gaps just outside the piece spread doubt too, so that its edges change nothing.
        doubted = self.doubted
        count: Py_ssize_t = 0
        if piece.start > piece.line_start:
            doubted[0] = first - 1
            count += self.window.network.votes.is_near(self.sums, gaps, first - 1, 1)
        count += self.window.network.votes.settle(self.sums, gaps, first, end, doubted + count)
        if piece.end < piece.line_end:
            doubted[count] = end
            count += self.window.network.votes.is_near(self.sums, gaps, end, 1)
        return self.window.network.votes.spread_doubt(
            self.sums, gaps, first, end, doubted, count, unsure
        )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def decode_gap(self, piece: cython.pointer[Piece], at: Py_ssize_t) -> cython.void:
        """Run Viterbi past an unsure gap.

        Two settled gaps in a row fix a tag, so the stretches between such tags decode separately,
        and the scores of a fixed tag do not matter.
        """
        if at - self.decoded > 1:
            self.finish_stretch(piece.line_end)
        scores = self.window.scores_at(piece.row_offset)
        if not self.decoded:
            self.stretch = max(at - 2, piece.line_start)
            begin_bmes(self.best, scores + self.stretch * LANES, self.gaps[self.stretch])
            self.decoded = self.stretch + 1
        transitions = self.window.network.transitions
        position: Py_ssize_t
        for position in range(self.decoded, at + 1):
            advance_bmes(self.best, transitions, scores + position * LANES, self.gaps + position)
        self.decoded = at + 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def finish_stretch(self, line_end: Py_ssize_t) -> cython.void:
        end, self.decoded = self.decoded, 0
        if not end:
            return
        if end < line_end:
            transitions = self.window.network.transitions
            advance_bmes(self.best, transitions, self.window.scores_at(0), self.gaps + end)
            end += 1
        finish_bmes(self.best, self.gaps + self.stretch, end - self.stretch)
