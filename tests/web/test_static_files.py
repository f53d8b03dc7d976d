import mimetypes
import re
import shutil
from urllib.parse import urljoin

import pytest
from fastapi.testclient import TestClient

from morelike.library.library import Library
from morelike.resources import STATIC
from morelike.web import static_files
from morelike.web.application import create_app


def addresses_on(client, *pages):
    text = "".join(client.get(page).text for page in pages)
    return set(re.findall(r'(?:src|href)="([^"]*/static/[^"]+)"', text))


@pytest.fixture
def forget():
    """Makes the module work out its version and types again, as after a restart."""

    def forget():
        static_files._version.cache_clear()
        static_files._types.cache_clear()

    forget()
    yield forget
    forget()


@pytest.mark.parametrize("prefix", ["", "/team/pictures"])
def test_all_that_a_page_loads_may_be_cached_for_good(library, prefix):
    settings = library.settings.model_copy(update={"path_prefix": prefix})
    client = TestClient(create_app(Library(settings)), base_url="http://localhost")
    pending, loaded = addresses_on(client, "/", "/docs"), set()
    while pending:
        reply = client.get(address := pending.pop())
        assert address.startswith(f"{prefix}/static/") and reply.status_code == 200
        assert "immutable" in reply.headers["cache-control"], address
        loaded.add(address)
        imports = re.findall(r'^import .*"(.+)";$', reply.text, re.MULTILINE)
        pending |= {urljoin(address, module) for module in imports} - loaded
    names = {address.rpartition("/")[2] for address in loaded}
    assert names >= {"base.css", "page.js", "notice.js", "swagger-ui-bundle.js"}


def test_a_changed_file_changes_the_addresses_and_the_old_ones_are_not_cached(
    client, tmp_path, monkeypatch, forget
):
    before = addresses_on(client, "/")
    monkeypatch.setattr(static_files, "STATIC", copy := shutil.copytree(STATIC, tmp_path / "new"))
    forget()
    assert addresses_on(client, "/") == before
    (copy / "js/notice.js").write_text("// No page names this module; others import it.")
    forget()
    assert not addresses_on(client, "/") & before
    for address in (*before, "/static/icon.svg", "/static/swagger/swagger-ui.css"):
        reply = client.get(address)
        assert (reply.status_code, reply.headers["cache-control"]) == (200, "no-cache")


def test_the_types_in_windowss_registry_are_not_trusted(client, monkeypatch, forget):
    wanted = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
    mimetypes.init()  # On Windows, this reads the registry into the table that is changed below.
    for suffix in wanted:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("page.js")[0] == "text/plain"
    served = {
        (address[address.rindex(".") :], client.get(address).headers["content-type"].split(";")[0])
        for address in addresses_on(client, "/", "/docs")
    }
    assert served == set(wanted.items())
