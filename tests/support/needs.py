"""Programs that some tests need: missing, they skip on a laptop and fail in CI."""

import os

import pytest


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
