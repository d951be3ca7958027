"""The gold corpora behind each segmentation standard."""

from __future__ import annotations

from pathlib import Path

from cws.corpora.datasets import Split, hold_out, read_pd98, read_set
from cws.corpora.names import join_names
from cws.errors import InputError

# Standard: training file and dev file under the data folder. Without a dev file, the end of the
# training file is held out. pd98 supplies `general` and `pku`.
_FILES = {
    "msr": ("msr/train_part.txt", None),
    "ud": ("gsdsimp/train.txt", "gsdsimp/dev.txt"),
    "cityu": ("cityu/train_part.txt", None),
    "as": ("as/train_part.txt", None),
    "sinica": ("as/sinica_treebank.txt", None),
    "gcdt": ("gcdt/train.txt", "gcdt/dev.txt"),
    "medical": ("medical/train.txt", "medical/dev.txt"),
}


def read_standards(data_dir: Path | None) -> dict[str, Split]:
    """Every standard whose corpus is at hand."""
    pku, _ = read_pd98()
    general = Split(list(map(join_names, pku.train)), list(map(join_names, pku.dev)))
    standards = {"general": general, "pku": pku}
    if data_dir is None:
        return standards
    for name, (train_file, dev_file) in _FILES.items():
        if (path := data_dir / train_file).exists():
            train = read_set("training", path)
            standards[name] = (
                Split(train, read_set("dev", data_dir / dev_file))
                if dev_file
                else hold_out(train, path)
            )
    if len(standards) == 2:
        raise InputError(f"{data_dir} holds none of the corpora, such as {_FILES['msr'][0]}")
    return standards
