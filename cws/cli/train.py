"""`cws train`."""

from cws.training.options import add_arguments
from cws.training.run import train as run

__all__ = ["add_arguments", "run"]
