"""jieba's API on cws: `from cws import jieba`. docs/migrating.md lists the differences."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from typing import IO, Any

import cws
from cws.segmenter import Segmenter, UserDict

__version__ = "0.42.1"  # of the API that this follows
DEFAULT_DICT = None
DEFAULT_DICT_NAME = "dict.txt"  # no such file lies here, so Sphinx loads none


def strdecode(sentence: str | bytes) -> str:
    return sentence.decode() if isinstance(sentence, bytes) else sentence


class Tokenizer:
    """`HMM` and `use_paddle` have no effect: the model always finds new words."""

    def __init__(
        self, dictionary: UserDict | None = None, segmenter: Segmenter | None = None
    ) -> None:
        self.segmenter = segmenter or Segmenter()
        self.initialize(dictionary)

    def initialize(self, dictionary: UserDict | None = None) -> None:
        if dictionary is not None:
            self.load_userdict(dictionary)

    def lcut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> list[str]:
        text = sentence if type(sentence) is str else strdecode(sentence)
        if cut_all:
            return [token.word for token in self.segmenter.tokenize_all(text)]
        return self.segmenter.cut(text)

    def cut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> Iterator[str]:
        yield from self.lcut(sentence, cut_all)

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        return self.segmenter.cut_for_search(strdecode(sentence))

    def cut_for_search(self, sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
        yield from self.lcut_for_search(sentence)

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        if not isinstance(unicode_sentence, str):
            raise ValueError("tokenize needs a str, since its offsets count characters")
        if mode == "default":
            yield from self.segmenter.tokenize(unicode_sentence)
        else:
            yield from self.segmenter.tokenize_for_search(unicode_sentence)

    def load_userdict(self, f: UserDict | IO[bytes]) -> None:
        self.segmenter.load_userdict(f)

    def set_dictionary(self, dictionary_path: str | os.PathLike[str]) -> None:
        """The model's lexicon cannot be replaced, so the file's words are added as user words."""
        self.load_userdict(dictionary_path)

    def add_word(
        self, word: str | bytes, freq: int | str | None = None, tag: str | None = None
    ) -> None:
        """A frequency matters only when it is 0, which deletes the word."""
        word = strdecode(word)
        if freq is not None and int(freq) == 0:
            self.del_word(word)
        elif word.strip():  # jieba lets blank lines of a word list through
            self.segmenter.add_word(word.strip("\r\n"), tag)

    def del_word(self, word: str | bytes) -> None:
        """As in jieba, the string stops being one word, even where the model would have it."""
        word = strdecode(word)
        self.segmenter.del_word(word)
        if len(word) > 1 and self.segmenter.cut(word) == [word] and not word.isascii():
            knows = self.segmenter.model.network.lexicon.knows
            halves = [(word[:i], word[i:]) for i in range(1, len(word))]
            halves.sort(key=lambda pair: abs(len(pair[0]) - len(pair[1])))
            self.segmenter.split_word(*next((h for h in halves if all(map(knows, h))), word))

    def suggest_freq(self, segment: str | Sequence[str], tune: bool = False) -> int:
        """With `tune`, keep a string whole (returning 1) or split it as a tuple shows (0)."""
        parts = [segment] if isinstance(segment, str) else list(segment)
        if tune and len(parts) == 1:
            self.add_word(parts[0])
        elif tune:
            self.segmenter.split_word(*parts)
        return int(len(parts) == 1)


dt = Tokenizer(segmenter=cws.default)
cut, lcut, tokenize = dt.cut, dt.lcut, dt.tokenize
cut_for_search, lcut_for_search = dt.cut_for_search, dt.lcut_for_search
add_word, del_word, suggest_freq = dt.add_word, dt.del_word, dt.suggest_freq
initialize, load_userdict, set_dictionary = dt.initialize, dt.load_userdict, dt.set_dictionary


def setLogLevel(log_level: int | str) -> None:
    """No effect: cws logs nothing."""


def enable_parallel(processnum: int | None = None) -> None:
    """No effect: `cws.cut_batch` uses all cores."""


def disable_parallel() -> None:
    """No effect."""


def __getattr__(name: str) -> Any:
    if name not in ("posseg", "analyse"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")


def install() -> None:
    """Make every later `import jieba` in this process give this module."""
    sys.modules["jieba"] = sys.modules[__name__]
    for name in ("posseg", "analyse"):
        sys.modules[f"jieba.{name}"] = __getattr__(name)
