import gc
import os
import shutil

import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from morelike.encoders import ENCODERS
from morelike.library.library import Library
from morelike.settings import Settings
from morelike.web.application import create_app
from tests.colours import Colours, draw_stripes
from tests.postgres import running
from tests.support import DATABASES, Api, draw_digits, index

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")

# The developer's own settings must not reach the tests, but for where the models lie.
for name in list(os.environ):
    kept = ("MORELIKE_TEST_", "MORELIKE_CACHE_DIR", "MORELIKE_MODELS_DIR")
    if name.startswith("MORELIKE_") and not name.startswith(kept):
        del os.environ[name]
os.environ["MORELIKE_WATCH"] = "false"  # A watcher would race the tests that scan by themselves.


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--postgres", action="store_true", help="put every library on PostgreSQL")


def pytest_collection_finish():
    gc.freeze()  # The imported modules stay for good, so no collection need walk through them.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"No test may skip: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def postgres():
    with running() as server:
        yield server


def open_library(request, data_dir, copy_of=None):
    """A new library, or a copy of the closed one whose data folder is `copy_of`."""
    if copy_of:
        # Thumbnails are most of its files, and each is made again when it is asked for.
        shutil.copytree(copy_of, data_dir, ignore=shutil.ignore_patterns("thumbnails"))
    if request.config.getoption("--postgres"):
        server = request.getfixturevalue("postgres")
        DATABASES[data_dir] = server.new_database(copy_of=DATABASES.get(copy_of))
    roots = [request.getfixturevalue("tmp_path_factory").getbasetemp()]
    return Library(Settings(data_dir=data_dir, database_url=DATABASES.get(data_dir), roots=roots))


@pytest.fixture
def library(request, tmp_path):
    """Each test has its own. It starts empty, unless the test also asks for `digits`."""
    template = "indexed_digits" if "digits" in request.fixturenames else "empty_data_folder"
    opened = open_library(request, tmp_path / "data", request.getfixturevalue(template))
    yield opened
    opened.database.close()


@pytest.fixture(scope="session")
def routes():
    """FastAPI compiles an app's routes at their first use, which takes longer than most tests."""
    return []


@pytest.fixture
def client(library, routes):
    app = create_app(library)
    routes[:] = app.router.routes[:] = routes or app.router.routes
    with TestClient(app, base_url="http://localhost") as client:
        yield client


@pytest.fixture
def api(client):
    return Api(client)


@pytest.fixture(scope="session")
def digits_folder(tmp_path_factory):
    return draw_digits(tmp_path_factory.mktemp("digits"), 300)


@pytest.fixture(scope="session")
def empty_data_folder(request, tmp_path_factory):
    """The migrations have run in it once, for `library` to copy."""
    library = open_library(request, tmp_path_factory.mktemp("template") / "data")
    library.database.close()
    return library.settings.data_dir


@pytest.fixture(scope="session")
def indexed_digits(request, tmp_path_factory, digits_folder):
    """A data folder in which the digits are indexed once, for `library` to copy."""
    library = open_library(request, tmp_path_factory.mktemp("template") / "data")
    index(library, digits_folder)
    library.database.close()
    return library.settings.data_dir


@pytest.fixture
def digits(library, digits_folder):
    """The id of a collection of 300 digits, whose paths are DIGIT/NUMBER.png."""
    return library.collection_named(digits_folder.name).id


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pictures").mkdir()
    return tmp_path / "pictures"


@pytest.fixture
def colours(monkeypatch):
    """The name of an encoder that reads words. Only this process knows it."""
    monkeypatch.setitem(ENCODERS, Colours.name, Colours)
    return Colours.name


@pytest.fixture
def stripes(library, folder, colours):
    """The id of a collection of 28 striped pictures, which can be searched in words."""
    return index(library, draw_stripes(folder), encoder=colours).id
