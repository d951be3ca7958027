"""Segment files or standard input: the same as `cws cut`."""

import sys

from cws.cli import main

if __name__ == "__main__":
    sys.exit(main(["cut", *sys.argv[1:]]))
