"""Compile the runtime kernel once per instruction set. Everything else is in pyproject.toml."""

import ast
import os
import runpy
import sys
import sysconfig
import zlib
from graphlib import TopologicalSorter
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

RUNTIME = Path("cws/runtime")
GENERATED = Path("build/kernel")
MSVC = sys.platform == "win32"
# CWS_SANITIZE=1 builds for the fuzz tests; see docs/development.md.
SANITIZE = ["-fsanitize=address", "-g1"] if os.environ.get("CWS_SANITIZE") else []
# Unfused arithmetic makes every build give the same bits.
GCC_FLAGS = ["-O3", "-g0", "-Wall", "-fno-wrapv", "-fno-trapping-math", "-ffp-contract=off"]
# GCC would unroll the 16-lane loops before it vectorises them, and then fail to.
GCC_FLAGS += [] if sys.platform == "darwin" else ["--param=max-completely-peel-times=8"]
# Loops unroll only once a caller's constant sizes reach them, so inlining is an order.
INLINE = "__forceinline" if MSVC else "__inline__ __attribute__((always_inline))"
AVX2 = ["-mavx2", "-mbmi", "-mbmi2"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mprefer-vector-width=512"]
# Cython ships no declaration of these, and pure-Python mode cannot write one.
EXTERNALS = f"""
from cpython.object cimport PyObject, PyTypeObject
cdef extern from *:
    void prefetch "{"__noop" if MSVC else "__builtin_prefetch"}"(void*) nogil
    object PyObject_Init(PyObject*, PyTypeObject*)
    bint PyObject_GC_IsTracked(PyObject*)
    void PyObject_GC_Track(void*)
    void PyObject_GC_UnTrack(void*)
"""


def builds() -> dict[str, tuple[int, int, list[str]]]:
    """Each build's TILE and PANELS, which fill its vector registers, and its compiler flags."""
    target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    if not target.endswith(("x86_64", "amd64")) or "arm64" in target:
        return {"baseline": (4, 1, [])}
    if sys.platform == "darwin" or SANITIZE:
        return {"baseline": (2, 1, [])}
    return {
        "baseline": (2, 1, []),
        "avx2": (4, 1, ["/arch:AVX2"] if MSVC else AVX2),
        "avx512": (8, 4, ["/arch:AVX512"] if MSVC else AVX512),
    }


class InlineConstants(ast.NodeTransformer):
    """Cython's pure-Python mode has no compile-time constants, and the loops need them."""

    def __init__(self, values: dict[str, object]) -> None:
        self.values = values

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        is_constant = getattr(node.targets[0], "id", None) in self.values
        return None if is_constant else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return (
            ast.parse(repr(self.values[node.id]), mode="eval").body
            if node.id in self.values
            else node
        )


def kernel_source(overrides: dict[str, object]) -> str:
    """Join the kernel's files into one module, each after those it imports."""
    paths = [RUNTIME / "constants.py", *sorted(RUNTIME.glob("kernel/[a-z]*.py"))]
    bodies: dict[str, list[ast.stmt]] = {}
    needs: dict[str, list[str]] = {}
    values = {}
    for path in paths:
        bodies[path.stem], needs[path.stem] = [], []
        for node in ast.parse(path.read_text("utf-8")).body[1:]:
            imported = node.module if isinstance(node, ast.ImportFrom) else ""
            if imported.startswith("cws.runtime."):
                needs[path.stem].append(imported.rpartition(".")[2])
            if imported.startswith(("cws.runtime.", "__future__")):
                continue
            if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "").isupper():
                values[node.targets[0].id] = ast.literal_eval(node.value)
            bodies[path.stem].append(node)
    order = TopologicalSorter(needs).static_order()
    module = ast.Module([node for name in order for node in bodies[name]], [])
    return ast.unparse(InlineConstants(values | overrides).visit(module))


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


def extensions() -> list[Extension]:
    constants = runpy.run_path(str(RUNTIME / "constants.py"))
    classes = runpy.run_path(str(RUNTIME / "unicode_table.py"))["character_classes"](constants)
    GENERATED.mkdir(parents=True, exist_ok=True)
    write_if_changed(GENERATED / "externals.pxd", EXTERNALS)
    modules = []
    for name, (tile, panels, flags) in builds().items():
        source = kernel_source(
            {"TILE": tile, "PANELS": panels, "PACKED_CLASSES": zlib.compress(classes, 9)}
        )
        path = GENERATED / f"_{name}.py"
        write_if_changed(path, source)
        modules.append(
            Extension(
                f"cws.runtime._{name}",
                [path.as_posix()],
                extra_compile_args=flags if MSVC else GCC_FLAGS + flags + SANITIZE,
                extra_link_args=SANITIZE,
                define_macros=[("CYTHON_INLINE", INLINE)],
            )
        )
    unchecked = ("boundscheck", "wraparound", "initializedcheck", "auto_pickle")
    directives = dict.fromkeys(unchecked, False) | {"cdivision": True, "infer_types": True}
    return cythonize(
        modules, include_path=[str(GENERATED)], compiler_directives=directives, quiet=True
    )


setup(ext_modules=extensions(), options={"build_ext": {"parallel": os.cpu_count()}})
