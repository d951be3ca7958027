"""`python -m cws.jieba`: `cws cut` with jieba's default delimiter."""

import sys

from cws.cli import main

raise SystemExit(main(["cut", "--delimiter= / ", *sys.argv[1:]]))
