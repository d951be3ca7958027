"""The compiled runtime's source, in Cython's pure-Python mode.

Nothing imports these files. setup.py joins them into one module, so that calls between them
inline, and compiles it once per instruction set. Module-level names must therefore be unique
across the files, and integer constants are replaced by their values.
"""
