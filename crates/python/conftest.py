"""The back ends that `tests` and `host_tests` run on."""

import os
from pathlib import Path

import pytest

HAS_GPU = "VOXCARVE_REQUIRE_GPU" in os.environ or Path("/dev/nvidiactl").exists()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request):
    return request.param
