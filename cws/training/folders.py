"""Choose a run's folder so that no earlier model is overwritten."""

from __future__ import annotations

from itertools import count
from pathlib import Path

from cws.errors import InputError
from cws.model import MODEL_FILE

CHECKPOINT_FILE = "checkpoint.safetensors"
_RESULTS = Path("result")


def latest_folder() -> Path | None:
    numbered = [path for path in _RESULTS.glob("*") if path.name.isdecimal()]
    return max(numbered, key=lambda path: int(path.name), default=None)


def refuse_used(folder: Path) -> None:
    if (folder / MODEL_FILE).exists() or (folder / CHECKPOINT_FILE).exists():
        raise InputError(
            f"{folder} already holds a model; pass --resume to carry on, or another --model_dir"
        )


def create_folder(name: str | None) -> Path:
    if name:
        Path(name).mkdir(parents=True, exist_ok=True)
        return Path(name)
    latest = latest_folder()
    numbers = count(int(latest.name) + 1 if latest else 1)
    while True:
        folder = _RESULTS / f"{next(numbers):03}"
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue  # another run took it
        return folder
