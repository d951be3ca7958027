"""Measurements beside other tools. Run `python -m benchmarks --help` from the checkout."""
