import pytest
from texts import GOLD

import cws


@pytest.mark.parametrize("words", GOLD, ids=range(len(GOLD)))
def test_the_default_model_gets_it_right(words):
    assert cws.cut("".join(words)) == words
