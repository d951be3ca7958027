"""Train a model: the same as `cws train`."""

import sys

from cws.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
