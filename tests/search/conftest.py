import pytest

from tests.search.library import Library


@pytest.fixture
def archive():
    return Library()
