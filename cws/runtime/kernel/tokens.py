"""Make and free `Token` objects as cheaply as plain tuples, whose layout they share."""

import cython
from cython import Py_ssize_t
from cython.cimports.cpython.object import PyTypeObject
from cython.cimports.cpython.ref import Py_DECREF, Py_INCREF, PyObject
from cython.cimports.hints import PyObject_GC_UnTrack

from cws.tokens import Token

KEPT_OFFSETS = 4096
offsets = cython.declare(tuple, tuple(range(KEPT_OFFSETS)))
token_class = cython.declare(object, Token)
token_type = cython.declare(
    cython.pointer[PyTypeObject], cython.cast(cython.pointer[PyTypeObject], token_class)
)


@cython.cfunc
@cython.inline
def offset_object(position: Py_ssize_t) -> object:
    if position < KEPT_OFFSETS:
        return offsets[position]
    return position


@cython.cfunc
@cython.inline
def make_token(word: object, start: object, end: object) -> object:
    token = (word, start, end)
    Py_INCREF(token_class)
    cython.cast(cython.pointer[PyObject], token).ob_type = token_type
    # A str and two ints form no cycle, but the collector works that out only for plain tuples.
    PyObject_GC_UnTrack(cython.cast(cython.p_void, token))
    return token


@cython.cfunc
@cython.exceptval(check=False)
def free_token(token: cython.pointer[PyObject]) -> cython.void:
    """Freed as a plain tuple, a token's memory is kept for the next one."""
    its_type = token.ob_type
    if its_type == token_type:
        token.ob_type = token_type.tp_base
    token_type.tp_base.tp_dealloc(token)
    Py_DECREF(cython.cast(object, its_type))


token_type.tp_dealloc = free_token
