import os
import re
from unittest.mock import patch

import pytest
from pydantic import BaseModel

from rushes_services.pipeline.stages import SERVICES
from rushes_services.platform.settings import Channel, Settings, load


@pytest.fixture(scope="session")
def calls():
    """The services that each service calls."""
    return {name: set(service.calls) for name, service in SERVICES.items()}


@pytest.fixture
def settings_from():
    """Loads settings from these variables alone. Rushes would pass over a misspelt one, so that is checked first."""
    known = set()
    for name, field in Settings.model_fields.items():
        inner = type(field.default).model_fields if isinstance(field.default, BaseModel) else ()
        known |= {f"RUSHES_{name}_{key}".upper() for key in inner} or {f"RUSHES_{name}".upper()}

    def settings_from(variables):
        of_channels = "|".join(Channel.model_fields).upper()
        named = {name for name in variables if not re.fullmatch(f"RUSHES_CHANNELS_.+_({of_channels})", name)}
        assert {name for name in named if name.startswith("RUSHES_")} <= known
        with patch.dict(os.environ, variables, clear=True):
            return load({})

    return settings_from
