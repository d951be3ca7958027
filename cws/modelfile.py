"""The container of models and checkpoints: safetensors, with JSON metadata and a checksum."""

from __future__ import annotations

import json
import math
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from cws.errors import ModelError

FORMAT_VERSION = 1
_CHECKSUM_KEY = b'"crc32":"'
_BLANK_CHECKSUM = b"00000000"
_ITEM_TYPES = {"F32": "f", "I8": "b", "U16": "H", "U32": "I", "U64": "Q"}


class Contents(NamedTuple):
    metadata: dict[str, Any]
    tensors: dict[str, memoryview]  # flat
    shapes: dict[str, tuple[int, ...]]


def _checksum(data: bytes, header_end: int) -> tuple[slice, bytes]:
    """Where the checksum stands, and its right value: the CRC-32 of the file with zeros there."""
    start = data.index(_CHECKSUM_KEY, 8, header_end) + len(_CHECKSUM_KEY)
    end = start + len(_BLANK_CHECKSUM)
    crc = zlib.crc32(memoryview(data)[end:], zlib.crc32(data[:start] + _BLANK_CHECKSUM))
    return slice(start, end), b"%08x" % crc


def _header_end(data: bytes) -> int:
    return 8 + int.from_bytes(data[:8], "little")


def encode(metadata: Mapping[str, Any], arrays: Mapping[str, Any]) -> bytes:
    """Serialise NumPy arrays."""
    from safetensors.numpy import save

    description = json.dumps({"format_version": FORMAT_VERSION, **metadata})
    contiguous = {name: array.copy(order="C") for name, array in arrays.items()}
    data: bytes = save(contiguous, {"cws": description, "crc32": _BLANK_CHECKSUM.decode()})
    place, checksum = _checksum(data, _header_end(data))
    return data[: place.start] + checksum + data[place.stop :]


def arrays_of(contents: Contents) -> dict[str, Any]:
    """The tensors as NumPy arrays, which `encode` takes."""
    import numpy as np

    return {
        name: np.reshape(flat, contents.shapes[name]) for name, flat in contents.tensors.items()
    }


def decode(data: bytes, name: str) -> Contents:
    """Parse a file's bytes. The safetensors package is not used here, since it imports NumPy."""
    header_end = _header_end(data)
    if data[8:9] != b"{":
        raise ModelError(f"{name}: {'not a safetensors file' if data[8:] else 'truncated'}")
    if header_end > len(data):
        raise ModelError(f"{name}: truncated inside its header")
    try:
        header = json.loads(data[8:header_end])
        description = header.pop("__metadata__", {}).get("cws")
        if description is None:
            raise ModelError(f"{name}: a safetensors file, but not a cws model")
        metadata = json.loads(description)
        if metadata["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{name}: format version {metadata['format_version']} is newer than this "
                f"release's {FORMAT_VERSION}; upgrade cws"
            )
        size = header_end + max(entry["data_offsets"][1] for entry in header.values())
        if size > len(data):
            raise ModelError(f"{name}: truncated; it has {len(data)} of {size} bytes")
        place, checksum = _checksum(data, header_end)
        if data[place] != checksum:
            raise ModelError(f"{name}: altered or damaged; its checksum does not match")
        contents = Contents(metadata, {}, {})
        for key, entry in header.items():
            start, end = (header_end + offset for offset in entry["data_offsets"])
            item_type: Any = _ITEM_TYPES[entry["dtype"]]
            tensor = memoryview(data)[start:end].cast(item_type)
            if start % tensor.itemsize or start < 0 or len(tensor) != math.prod(entry["shape"]):
                raise ModelError(f"{name}: damaged; {key} does not fit its shape")
            contents.tensors[key], contents.shapes[key] = tensor, tuple(entry["shape"])
    except ModelError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{name}: altered or damaged header ({error!r})") from None
    return contents
