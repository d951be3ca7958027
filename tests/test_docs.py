"""Run the `pycon` and `console` examples. `sh` blocks install or train, and are not run."""

import doctest
import os
import re
import subprocess
import sysconfig

import pytest
from conftest import ROOT

PAGES = sorted(
    path
    for folder in (".", "docs", "datasets", "embeddings")
    for path in (ROOT / folder).glob("*.md")
)


def pages_with(pattern):
    found = {
        str(page.relative_to(ROOT)): re.findall(pattern, page.read_text("utf-8"), re.S)
        for page in PAGES
    }
    return [
        pytest.param(ROOT / name, matches, id=name) for name, matches in found.items() if matches
    ]


@pytest.mark.parametrize(("page", "blocks"), pages_with(r"```pycon\n(.*?)```"))
def test_python_examples(page, blocks):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


@pytest.mark.parametrize(("page", "blocks"), pages_with(r"```console\n(.*?)```"))
def test_shell_examples(page, blocks, tmp_path):
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks), re.M):
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=env, capture_output=True, check=True
        )
        assert done.stdout.decode() == expected


@pytest.mark.parametrize(("page", "links"), pages_with(r"\]\(((?!http)[^)#]+)[^)]*\)"))
def test_links_lead_to_files(page, links):
    assert [link for link in links if not (page.parent / link).exists()] == []
