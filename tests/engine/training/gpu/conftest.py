"""With an NVIDIA GPU these tests run on it. Without, the kernels run in Triton's interpreter."""

import pytest

from tests.engine.training.gpu.engines import engine_for


@pytest.fixture(params=["fused", "plain"])
def engine(request):
    return engine_for(fused=request.param == "fused")
