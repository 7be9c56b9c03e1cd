import pytest

from wvtui.engine.contextual.transformer import Encoder


@pytest.fixture(scope="session")
def bert(tiny_bert):
    return Encoder(tiny_bert, "tiny-bert", "cpu")


@pytest.fixture(scope="session")
def gpt(tiny_gpt):
    return Encoder(tiny_gpt, "tiny-gpt", "cpu")


@pytest.fixture(params=["bert", "gpt"])
def encoder(request):
    return request.getfixturevalue(request.param)
