"""The flags of `train.py`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

from cws.corpora.datasets import SIGHAN_DATASETS
from cws.errors import InputError, needs_extra
from cws.runtime.plan import ACTIVATIONS, Plan

_SMALL_BLOCK = "{conv1: {dilation: 2, width: 3, filters: %d, initialization: identity, take: true}}"
_LAYER_KEYS = ("dilation", "width", "filters", "initialization", "take")
_EARLY_EXIT_MARGIN = 2.5
_ARCHITECTURE_FLAGS = (
    "model",
    "embed_dim",
    "lstm_dim",
    "layers",
    "block_repeats",
    "share_repeats",
    "projection",
    "nonlinearity",
)


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0", "yes", "no"):
        raise argparse.ArgumentTypeError(f"expected True or False, not {text!r}")
    return text.lower() in ("true", "1", "yes")


def _within(kind: type, description: str, test: Callable[[Any], bool]) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        if not test(value := kind(text)):
            raise argparse.ArgumentTypeError(f"expected {description}, not {text}")
        return value

    convert.__name__ = kind.__name__
    return convert


_positive = _within(int, "a positive number", lambda value: value > 0)
_count = _within(int, "zero or more", lambda value: value >= 0)
_weight = _within(float, "zero or more", lambda value: 0 <= value < 1e9)
_keep = _within(float, "a probability to keep, above 0 and up to 1", lambda value: 0 < value <= 1)
_decay = _within(float, "a number from 0 to below 1", lambda value: 0 <= value < 1)
_off = _within(int, "0, since there is no sub-token encoder", lambda value: value == 0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def flag(name: str, kind: Any, default: Any, about: str) -> None:
        about += "" if default is None else " (default: %(default)s)"
        settings: dict[str, Any] = {"type": kind, "metavar": "N" if kind is not str else "TEXT"}
        if kind is bool:
            settings = {"type": _boolean, "nargs": "?", "const": True, "metavar": "True|False"}
        elif isinstance(kind, tuple):
            settings = {"choices": kind, "type": str.lower}
        elif name.endswith("_dir") or name == "embeddings":
            settings["metavar"] = "PATH"
        group.add_argument(f"--{name}", default=default, help=about, **settings)

    group = parser.add_argument_group("data")
    flag(
        "task",
        ("segment", "pos", "ner"),
        "segment",
        "what to learn; pos and ner need word/tag text",
    )
    flag("dataset", ("pd98", *SIGHAN_DATASETS), "pd98", "a known corpus")
    flag("data_dir", str, None, "the unpacked icwb2-data folder, or a copy of pd98 with brackets")
    flag("train_dir", str, None, "your own corpus: a file or a folder")
    flag("dev_dir", str, None, "the corpus that picks the best epoch (default: held out)")
    flag("maps_dir", str, None, "a corpus whose characters and words join the vocabulary")
    flag("silver_dir", str, None, "a model-labelled corpus to train on as well")
    flag("gold_repeats", _positive, 1, "passes over the training set in each epoch")
    flag("join_names", bool, False, "make one word of a surname and given name tagged nr")
    flag("embeddings", str, None, "character vectors in word2vec text format")
    flag("encoding", str, None, "the files' encoding (default: detected)")

    group = parser.add_argument_group("run")
    flag("model_dir", str, None, "where to save (default: the next free result/NNN)")
    flag("load_dir", str, None, "fine-tune this folder, model file or bundled name")
    flag("resume", bool, False, "carry on from the checkpoint in --model_dir")
    flag("evaluate_only", bool, False, "only score the stored model on the dev set")
    flag("seed", _within(int, "0 to 2^31", lambda value: 0 <= value < 2**31), 1, "the random seed")
    flag("licence", str, None, "the terms to record in the model (default: the training data's)")

    group = parser.add_argument_group("inputs")
    flag("characters", bool, True, "embed each character")
    flag("embed_dim", _positive, None, "embedding size (default: 16; 32 for pos and ner)")
    flag("shape_dim", _count, 8, "size of the radical embedding; 0 turns it off")
    flag("bigrams", bool, True, "embed frequent bigrams (for pos and ner, frequent words)")
    flag("max_bigrams", _within(int, "1 to 262143", lambda n: 0 < n < 2**18), 200_000, "how many")
    flag("jieba_dict", bool, True, "mark matches with jieba's dictionary, which is outside data")
    flag("cedict", bool, False, "mark matches with CC-CEDICT, which is outside data")
    flag("train_words", bool, True, "mark matches with the training vocabulary")
    flag("char_dim", _off, 0, "must be 0")
    flag("char_tok_dim", _off, 0, "must be 0")
    flag("char_model", ("lstm", "cnn"), "lstm", "has no effect while --char_dim is 0")

    group = parser.add_argument_group("network")
    flag("model", ("cnn", "bilstm"), "cnn", "the encoder")
    flag("viterbi", bool, None, "use the CRF (default: no, or as the stored model does)")
    flag("layers", str, None, "one block of convolutions, as YAML (default: one, dilation 2)")
    flag("block_repeats", _positive, 1, "how often the block is iterated")
    flag("share_repeats", bool, True, "iterate with the same weights")
    flag("early_exit", _weight, None, "skip the block where the first layer leads by this margin")
    flag("lstm_dim", _positive, 32, "LSTM units in each direction")
    flag("projection", bool, False, "add a halving layer before the output")
    flag("nonlinearity", tuple(ACTIVATIONS), "relu", "the activation")

    group = parser.add_argument_group("optimisation")
    flag("max_epochs", _positive, None, "the most epochs (default: 6, more for a small corpus)")
    flag("patience", _positive, 5, "stop after this many epochs without a better dev score")
    flag("batch_size", _positive, 32, "windows of 128 positions in a batch")
    flag("lr", _weight, 0.005, "the peak learning rate, which decays along a cosine")
    flag("beta1", _decay, 0.9, "Adam's first decay")
    flag("beta2", _decay, 0.999, "Adam's second decay")
    flag("epsilon", _weight, 1e-7, "Adam's epsilon")
    flag("clip_norm", _weight, 0.0, "the largest gradient norm; 0 is no limit")
    flag("l2", _weight, 0.0, "weight of half the squared norm of the layers' weights")
    flag("weight_decay", _weight, 0.05, "decoupled weight decay; not applied when fine-tuning")
    flag("average_params", bool, True, "evaluate and save a moving average of the weights")
    flag("loss", ("mean", "sum", "margin", "block"), "mean", "block adds a loss per iteration")
    flag("margin", _weight, 0.0, "the hinge of --loss margin")
    flag(
        "regularize_drop_penalty", _weight, 0.0, "weight of the change that dropout makes to scores"
    )
    flag("word_dropout", _keep, 0.95, "probability to keep a character, not the unknown symbol")
    flag("bigram_dropout", _keep, 0.6, "probability to keep a bigram")
    flag("input_dropout", _keep, 1.0, "probability to keep an embedding's unit")
    flag("middle_dropout", _keep, 1.0, "probability to keep a unit of a block's output")
    flag("hidden_dropout", _keep, 1.0, "probability to keep a unit before the output")


def parse_flags(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return parser.parse_args(arguments)


def _parse_layers(text: str) -> list[dict[str, Any]]:
    with needs_extra("train"):
        import yaml
    try:
        layers = [dict(layer) for layer in yaml.safe_load(text).values()]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError):
        raise InputError(f"--layers must be YAML such as {_SMALL_BLOCK % 16}") from None
    if unknown := {key for layer in layers for key in layer}.difference(_LAYER_KEYS):
        raise InputError(f"--layers has {unknown.pop()!r}; its keys are {', '.join(_LAYER_KEYS)}")
    return layers


def architecture_of(options: argparse.Namespace, stored: dict[str, Any] | None) -> dict[str, Any]:
    """What the flags describe, or the stored network, which they must not contradict."""
    width = options.embed_dim or (16 if options.task == "segment" else 32)
    architecture = {name: getattr(options, name) for name in _ARCHITECTURE_FLAGS}
    architecture |= {
        "embed_dim": width,
        "layers": _parse_layers(options.layers or _SMALL_BLOCK % width),
    }
    can_exit = options.model == "cnn" and options.task == "segment"
    if stored:
        defaults = parse_flags([])
        for name in _ARCHITECTURE_FLAGS:
            if (
                getattr(options, name) != getattr(defaults, name)
                and architecture[name] != stored[name]
            ):
                raise InputError(f"--{name} differs from the stored model's, {stored[name]}")
        architecture = dict(stored)
        can_exit = stored["model"] == "cnn" and options.task == "segment"
    else:
        architecture["early_exit"] = _EARLY_EXIT_MARGIN if can_exit and not options.layers else 0
    if options.early_exit is not None:
        if options.early_exit and not can_exit:
            raise InputError("--early_exit needs --model cnn and --task segment")
        architecture["early_exit"] = options.early_exit
    try:
        Plan(architecture, 1)
    except ValueError as error:
        raise InputError(f"cannot build this network: {error}") from None
    return architecture
