"""Fixtures that run the `lark` command."""

import pytest
from harness import Lark


@pytest.fixture
def lark(tmp_path_factory: pytest.TempPathFactory) -> Lark:
    """The command, with a result cache that is empty when the test starts."""
    return Lark(tmp_path_factory.mktemp("results"))


@pytest.fixture(scope="module")
def module_lark(tmp_path_factory: pytest.TempPathFactory) -> Lark:
    """The same, for a module's fixture that makes one run for several tests."""
    return Lark(tmp_path_factory.mktemp("results"))
