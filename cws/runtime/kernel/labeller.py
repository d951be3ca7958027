"""Label a sequence of words, with the same features, network and windows as segmentation."""

import cython
from cython import Py_ssize_t, p_uchar

from cws.runtime.constants import LINE_BREAK, SPACE, USER_TAG_SHIFT
from cws.runtime.kernel.characters import kind_of, length_of, read_codes
from cws.runtime.kernel.memory import Arena, copy_out
from cws.runtime.kernel.network import Network, whole_lanes
from cws.runtime.kernel.userwords import UserWords
from cws.runtime.kernel.viterbi import UNREACHED, advance_tags
from cws.runtime.kernel.window import Window


@cython.final
@cython.cclass
class Labeller:
    network: Network
    spares: list

    def __init__(self, network: Network) -> None:
        self.network, self.spares = network, []

    @cython.ccall
    def label(self, words: list) -> bytes:
        """A tag number for each word. Whitespace is skipped, and gets the number after the last."""
        count: Py_ssize_t = len(words)
        tags = self.network.tags
        arena = Arena()
        memory = cython.cast(p_uchar, arena.take(count * (8 + 1 + tags)))
        line = cython.cast(cython.pointer[Py_ssize_t], memory)  # indices of its words
        labels, pointers = memory + 8 * count, memory + 9 * count
        window: Window = self.spares.pop() if self.spares else Window(self.network)
        codes = cython.declare(cython.uint[2])
        codes[0] = codes[1] = 0
        size: Py_ssize_t = 0
        i: Py_ssize_t
        for i in range(count):
            word = words[i]
            if not length_of(word):
                raise ValueError("a word cannot be empty")
            read_codes(word, 0, min(length_of(word), 2), codes)
            self.network.lexicon.prefetch_pair(codes)
            labels[i] = tags
            if kind_of(codes[0]) < SPACE or not word.isspace():
                line[size] = i
                size += 1
            if size and (kind_of(codes[0]) == LINE_BREAK or i == count - 1):
                self.label_line(window, words, line, size, pointers, labels)
                size = 0
        self.spares.append(window)
        return copy_out(labels, count)

    @cython.cfunc
    def label_line(
        self,
        window: Window,
        words: list,
        line: cython.pointer[Py_ssize_t],
        size: Py_ssize_t,
        pointers: p_uchar,
        labels: p_uchar,
    ) -> None:
        tags, transitions = self.network.tags, self.network.transitions
        best = cython.declare(cython.int[256])
        i: Py_ssize_t
        for i in range(whole_lanes(tags + 1)):
            best[i] = UNREACHED
        best[tags] = 0
        start: Py_ssize_t = 0
        while start < size:
            window.clear()
            piece = window.add(0, start, size)
            for i in range(piece.first, piece.last):
                window.features.put_word(self.network.lexicon, i, words[line[i - piece.row_offset]])
            window.want(start + piece.row_offset, piece.end + piece.row_offset)
            window.score()
            for i in range(start, piece.end):
                scores = window.scores_at(i + piece.row_offset)
                advance_tags(best, transitions, tags, scores, pointers + i * tags)
            start = piece.end
        tag: Py_ssize_t = 0
        for i in range(tags):
            best[i] += transitions[i * whole_lanes(tags + 1) + tags]
            if best[i] > best[tag]:
                tag = i
        for i in range(size - 1, -1, -1):
            labels[line[i]] = tag
            tag = min(pointers[i * tags + tag], tags - 1)

    def pair(self, words: list, tags: list, user_words: UserWords, user_tags: list) -> list:
        """Pair each word with its tag, or with the user's tag for it."""
        numbers = self.label(words)
        labels: p_uchar = numbers
        pairs = []
        i: Py_ssize_t
        for i in range(len(numbers)):
            word = words[i]
            own: Py_ssize_t = 0
            if user_words.table.has_tags:
                own = user_words.get(word) >> USER_TAG_SHIFT
            pairs.append((word, user_tags[own] if own else tags[labels[i]]))
        return pairs
