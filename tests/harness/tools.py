"""Programs that pip does not bring. `.ci/install.d/` installs them."""

import os
from pathlib import Path

import pytest

TOOLS = Path(os.environ.get("SQLASSAY_TOOLS") or Path.home() / ".cache/sqlassay-tools")


def require(found, what):
    """Skip the test where `found` is false. In CI nothing skips."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found
