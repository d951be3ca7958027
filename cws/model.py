"""Find a model, check everything that the compiled loops will trust, and hand it to them."""

from __future__ import annotations

import os
from functools import cache, lru_cache
from typing import Any

from cws import modelfile
from cws.errors import ModelError
from cws.runtime import kernel
from cws.runtime.constants import ILLEGAL, MOST_VOTE_MARGIN, VOTED_GAPS
from cws.runtime.plan import Plan

STANDARDS = ("general", "pku", "msr", "ud")
BUNDLED = (*STANDARDS, "pos", "ner")
MODEL_FILE = "model.safetensors"
BMES = ("B", "M", "E", "S")
MAX_TAGS = 240
_TASK_NAMES = {"segment": "segmentation", "pos": "part-of-speech", "ner": "entity"}


def may_follow(before: str | None, after: str | None, task: str) -> bool:
    """Whether one tag may follow another. None is the edge of the text."""
    if task == "pos":
        return True
    is_open = before is not None and before[0] in "BM"
    continues = after is not None and after[0] in "ME"
    return is_open == continues and (not is_open or str(before)[1:] == str(after)[1:])


class Model:
    """A loaded model. It is read-only, so segmenters and threads share it."""

    def __init__(self, data: bytes, name: str, viterbi: bool | None = None) -> None:
        self.data, self.name, self._viterbi = data, name, viterbi
        self.contents = modelfile.decode(data, name)
        self.metadata = self.contents.metadata
        try:
            self.task: str = self.metadata["task"]
            self.tags: list[str] = self.metadata["tags"]
            self.network = self._compile(self.metadata["viterbi"] if viterbi is None else viterbi)
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ModelError(f"{name}: not a valid model; {reason}") from None

    def _tensor(self, name: str, item_type: str, *shape: int | None) -> int:
        """Check a tensor, where None is any size, and return its first dimension."""
        actual = self.contents.shapes[name]
        fits = len(actual) == len(shape) and all(
            type(size) is int and size > 0 and wanted in (None, size)
            for size, wanted in zip(actual, shape, strict=True)
        )
        if not fits or self.contents.tensors[name].format != item_type:
            raise ValueError(f"{name} has the wrong type or shape: {actual}, not {shape}")
        return actual[0]

    def _compile(self, viterbi: bool) -> Any:
        tensors, tags = self.contents.tensors, self.tags
        segments = self.task == "segment"
        if self.task not in _TASK_NAMES or (segments and tuple(tags) != BMES):
            raise ValueError("its task or its tags are unknown")
        if not 1 <= len(tags) <= MAX_TAGS or not all(isinstance(tag, str) for tag in tags):
            raise ValueError(f"it must have 1 to {MAX_TAGS} named tags")
        # Votes imitate the decoder that the model was stored with, and replace its early exit.
        margin = self.metadata.get("vote_margin", 0) if viterbi == self.metadata["viterbi"] else 0
        if type(margin) is not int or not 0 <= margin <= MOST_VOTE_MARGIN * segments:
            raise ValueError(f"its vote margin cannot be {margin!r}")
        plan = Plan(
            self.metadata["architecture"] | ({"early_exit": 0} if margin else {}), len(tags)
        )
        if plan.exit_margin and not segments:
            raise ValueError("only segmentation has an early exit")
        width = plan.widths[0]
        symbols = self._tensor("characters", "f", None, width)
        self._tensor("symbols", "I", symbols)
        self._tensor("symbol_ids", "H", self._tensor("code_points", "I", None))
        self._tensor("trie", "Q", None)
        self._tensor("ngram_scale", "f", 1)
        self._tensor("transitions", "f", len(tags), len(tags))
        for step in plan.steps:
            self._tensor(f"{step.name}/kernel", "f", *plan.kernel_shape(step))
            self._tensor(f"{step.name}/bias", "f", plan.kernel_shape(step)[1])
        lexicon = kernel.Lexicon(
            tensors["code_points"], tensors["symbol_ids"], symbols, tensors["trie"]
        )
        marks = kernel.mark_rows(symbols, lexicon.classes, not segments)
        if self._tensor("marks", "f", None, width) < marks:
            raise ValueError("the lexicon points outside the marks")
        if self._tensor("ngrams", "b", None, width) < lexicon.ngrams:
            raise ValueError("the lexicon points outside the n-grams")
        if margin:
            self._tensor("votes/characters", "b", symbols, VOTED_GAPS)
            self._tensor("votes/marks", "b", self.contents.shapes["marks"][0], VOTED_GAPS)
            last_ngram = self.contents.shapes["ngrams"][0] - 1
            self._tensor("votes/ngrams", "b", kernel.vote_row(last_ngram) + 1, VOTED_GAPS)
        return kernel.Network(lexicon, plan, tensors, self._transitions(viterbi), margin)

    def _transitions(self, learnt: bool) -> list[list[float]]:
        """The decoder's scores, with a last row and column for the edge of the text."""
        stored, size = self.contents.tensors["transitions"], len(self.tags)
        if not all(abs(score) < -ILLEGAL / 10 for score in stored):
            raise ValueError("its transitions are not ordinary numbers")
        states = list(enumerate([*self.tags, None]))
        return [
            [
                ILLEGAL
                if not may_follow(before, after, self.task)
                else stored[i * size + j]
                if learnt and max(i, j) < size
                else 0
                for j, after in states
            ]
            for i, before in states
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        if self.name in BUNDLED:
            return _load_bundled, (self.name, self._viterbi)
        # The bytes travel, so another process or machine needs no copy of the file.
        return _restore, (self.data, self.name, self._viterbi)


_restore_cached = lru_cache(maxsize=4)(Model)


def _restore(data: bytes, name: str, viterbi: bool | None) -> Model:
    return _restore_cached(data, name, viterbi)


def read_model_bytes(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(9)
            file.seek(0)
            # Refuse the wrong file before reading what may be gigabytes of it.
            return file.read() if start[8:] == b"{" else start
    except OSError as error:
        hint = "" if os.path.exists(path) else f"; the bundled models are {', '.join(STANDARDS)}"
        raise ModelError(f"{path}: {error.strerror}{hint}") from None


@cache
def _load_bundled(name: str, viterbi: bool | None) -> Model:
    path = os.path.join(os.path.dirname(__file__), "models", f"{name}.safetensors")
    return Model(read_model_bytes(path), name, viterbi)


def load_model(
    model: str | os.PathLike[str] | Model, task: str | None = None, viterbi: bool | None = None
) -> Model:
    """Load a bundled name, a model file or a training run's folder."""
    if isinstance(model, Model):
        loaded = model
    elif model in BUNDLED:
        loaded = _load_bundled(model, viterbi)
    else:
        path = os.path.join(model, MODEL_FILE) if os.path.isdir(model) else os.fspath(model)
        loaded = Model(read_model_bytes(path), os.path.abspath(path), viterbi)
    if task and loaded.task != task:
        raise ModelError(
            f"{loaded.name}: a {_TASK_NAMES[loaded.task]} model, not a {_TASK_NAMES[task]} one"
        )
    return loaded
