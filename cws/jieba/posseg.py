"""`jieba.posseg`: the PKU tags, respelt where jieba spells them differently."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import starmap
from typing import Any, NamedTuple

from cws import jieba

# TTS front ends look for jieba's finer tags of the particles.
_PARTICLES = {
    "的": "uj",
    "了": "ul",
    "地": "uv",
    "得": "ud",
    "着": "uz",
    "著": "uz",
    "过": "ug",
    "過": "ug",
}


class pair(NamedTuple):
    word: str
    flag: str

    def __str__(self) -> str:
        return f"{self.word}/{self.flag}"

    def __repr__(self) -> str:
        return f"pair({self.word!r}, {self.flag!r})"

    def encode(self, encoding: str) -> bytes:
        return str(self).encode(encoding)


@lru_cache(maxsize=1 << 15)
def _respell(word: str, tag: str) -> pair:
    if tag == "u":
        return pair(word, _PARTICLES.get(word, tag))
    if tag == "w":
        return pair(word, "x")
    if tag == "nx":
        return pair(word, "eng")
    return pair(word, tag.lower() if tag[1:] == "g" else tag)


class POSTokenizer:
    def __init__(self, tokenizer: jieba.Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or jieba.Tokenizer()

    def __getattr__(self, name: str) -> Any:
        if name == "tokenizer":  # not yet set while unpickling
            raise AttributeError(name)
        return getattr(self.tokenizer, name)

    def lcut(self, sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        return list(starmap(_respell, self.tokenizer.segmenter.pos_cut(jieba.strdecode(sentence))))

    def cut(
        self, sentence: str | bytes, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[pair]:
        yield from self.lcut(sentence)


dt = POSTokenizer(jieba.dt)
cut, lcut = dt.cut, dt.lcut
