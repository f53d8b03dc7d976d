import pytest
from playwright.sync_api import expect

from tests.browser.support import chromium
from tests.support import serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory, digits_folder):
    """A real server, whose collection 1 is the digits."""
    env = {"MORELIKE_ROOTS": str(tmp_path_factory.getbasetemp())}
    with serving(
        tmp_path_factory.mktemp("data"), digits_folder, "--encoder", "pixels", env=env
    ) as api:
        api.settled(1)
        yield api


@pytest.fixture
def page(browser, server):
    """A page that fails its test on a console error, or on a request to another host."""
    context = browser.new_context(
        base_url=server.url, viewport={"width": 1400, "height": 900}, has_touch=True
    )
    page, faults, requests = context.new_page(), [], []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.faults = faults
    yield page
    context.close()
    assert faults == []
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "data:"))] == []
