"""The runtime: picks the fastest build of the compiled kernel that this processor can run."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

_AVX2 = {"avx2", "bmi1", "bmi2"}
_AVX512 = _AVX2 | {"avx512f", "avx512bw", "avx512dq", "avx512vl"}


def _processor_features() -> set[str]:
    if sys.platform == "win32":
        import ctypes

        present = ctypes.windll.kernel32.IsProcessorFeaturePresent
        return _AVX512 if present(41) else _AVX2 if present(40) else set()
    try:
        with open("/proc/cpuinfo", encoding="ascii", errors="ignore") as info:
            return set(next((line for line in info if line.startswith("flags")), "").split())
    except OSError:
        return set()


def supported_builds() -> list[str]:
    """The builds that this processor can run, fastest first."""
    features = _processor_features()
    builds = {"avx512": _AVX512, "avx2": _AVX2, "baseline": set()}
    return [name for name, needed in builds.items() if needed <= features]


def _load_kernel() -> tuple[str, Any]:
    supported = supported_builds()
    chosen = os.environ.get("CWS_BUILD")
    if chosen and chosen not in supported:
        raise ImportError(f"CWS_BUILD is {chosen!r}, but this processor runs {supported}")
    for name in [chosen] if chosen else supported:
        try:
            return name, importlib.import_module(f"{__name__}._{name}")
        except ModuleNotFoundError:
            continue
    raise ImportError("cws is not compiled; in the checkout, run: python -m pip install -e .")


build, kernel = _load_kernel()
