import os
import re
from pathlib import Path

import pytest

HAS_GPU = "VOXCARVE_REQUIRE_GPU" in os.environ or Path("/dev/nvidiactl").exists()
MANUAL = Path(__file__).parents[3] / "docs/hosts.md"


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs an NVIDIA GPU")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request):
    return request.param


@pytest.fixture
def documented():
    """Gives the first Python example under a heading of the manual."""

    def example(heading):
        pattern = rf"^#+ {re.escape(heading)}\n(?:(?!^#).)*?^```python\n(.*?)^```"
        found = re.search(pattern, MANUAL.read_text(), re.DOTALL | re.MULTILINE)
        assert found, f"{MANUAL} has no example under {heading!r}"
        return found[1]

    return example
