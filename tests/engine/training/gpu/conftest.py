"""With an NVIDIA GPU these tests run on it. Without, the kernels run in Triton's interpreter."""

import pytest

from tests.engine.training.gpu.launchers import launcher_for


@pytest.fixture(params=["fused", "plain"])
def launcher(request):
    return launcher_for(fused=request.param == "fused")
