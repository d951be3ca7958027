import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import cws

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "datasets" / "sample"


@pytest.fixture
def segmenter():
    return cws.Segmenter()


def python(*arguments, stdin=b"", env=None, cwd=None):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env=os.environ | (env or {}),
        cwd=cwd,
        check=False,
    )


def cli(*arguments, **options):
    """Run the command, expecting success, and return what it printed."""
    done = python("-m", "cws", *arguments, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def cli_error(*arguments, **options):
    """Run the command, expecting one line of error, and return that line."""
    done = python("-m", "cws", *arguments, **options)
    assert done.returncode == 1
    (line,) = done.stderr.decode().splitlines()
    return line
