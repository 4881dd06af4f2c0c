import pytest

import rushes
import rushes.client


@pytest.mark.parametrize("module", [rushes, rushes.client])
def test_every_name_that_is_offered_can_be_imported(module):
    assert [name for name in module.__all__ if not hasattr(module, name)] == []
