"""Sorts out the quick tier, which `make test-quick` runs, and keeps models, servers and the network out of it.

A test is quick unless it needs one of the fixtures below, directly or through another, or is marked `slow`. The guard
is up in every run, so a test that is in the wrong tier fails for whoever writes it.
"""

import pkgutil
from functools import wraps

import pytest

import rushes  # noqa: F401  It turns off the telemetry of the libraries that the guard imports.

SLOW_FIXTURES = {"checkpoint", "kafka", "postgres", "minio", "opensearch", "sites", "api", "browser"}

# What a quick test may not do, by the function that does it.
FORBIDDEN = {
    "huggingface_hub.try_to_load_from_cache": "load a model",
    "huggingface_hub.hf_hub_download": "load a model",
    "onnxruntime.InferenceSession.__init__": "load a model",
    "grpc.server": "start a server",
    "tests.servers.processes.Daemon.start": "start a server",
    "tests.servers.processes.tool": "use what `make servers` installs",
    "tests.programs.environment": "run the `rushes` program",
    "socket.socket.connect": "use the network",
}


class Guard:
    """A plugin that fails a quick test as soon as it, or one of its fixtures, calls a forbidden function."""

    def __init__(self):
        self.in_quick_test = False

    def pytest_runtest_setup(self, item):
        self.in_quick_test = not item.get_closest_marker("slow")

    def pytest_runtest_teardown(self):
        self.in_quick_test = False  # Other tests' servers may be stopped now.

    def wrap(self, function, deed):
        @wraps(function)
        def guarded(*arguments, **options):
            if self.in_quick_test:
                # This raises no `Exception`, so the code under test cannot take it for an outage and go on.
                pytest.fail(f"A test of the quick tier may not {deed}. Mark it with `@pytest.mark.slow`.")
            return function(*arguments, **options)

        return guarded


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs a model, a server or the network, or takes over two seconds")
    guard, patch = Guard(), pytest.MonkeyPatch()
    config.pluginmanager.register(guard)
    config.add_cleanup(patch.undo)
    for name, deed in FORBIDDEN.items():
        patch.setattr(name, guard.wrap(pkgutil.resolve_name(name), deed))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
