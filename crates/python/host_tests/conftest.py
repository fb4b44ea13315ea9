import re
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[3] / "docs/hosts.md"


@pytest.fixture
def documented():
    """Gives the first Python example under a heading of the manual."""

    def example(heading):
        pattern = rf"^#+ {re.escape(heading)}\n(?:(?!^#).)*?^```python\n(.*?)^```"
        found = re.search(pattern, MANUAL.read_text(), re.DOTALL | re.MULTILINE)
        assert found, f"{MANUAL} has no example under {heading!r}"
        return found[1]

    return example
