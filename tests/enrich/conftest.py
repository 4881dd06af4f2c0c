from contextlib import ExitStack

import pytest

from rushes import Client
from rushes_services.api import service
from rushes_services.host.rpc import RpcServer
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.access import Access
from rushes_services.platform.settings import Settings
from tests.enrich.standins import standins


@pytest.fixture
def sites():
    with standins() as sites:
        yield sites


@pytest.fixture
def api(tmp_path):
    """Starts the api alone with some settings, and gives a client."""
    with ExitStack() as stack:

        def start(**settings):
            app = AppContext(Settings(data=tmp_path, **settings))
            stack.callback(app.close)
            app.catalog.database.migrate()
            built = service.build(app)
            stack.callback(built.close)
            access = Access(app.settings.tokens, owner_token="owner", service_token="service")
            server = RpcServer(app, access, [built], public=False)
            server.start()
            stack.callback(server.stop, 0)
            return stack.enter_context(Client(server.address, token="owner"))

        yield start
