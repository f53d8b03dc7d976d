import http.client
import socket
import subprocess
import sys
import threading

import pytest

from morelike import Client, ClientError, Collection
from tests.client.conftest import TOKEN
from tests.support import ROOT, encoded, noise, serving, until

SETTINGS = {"MORELIKE_TOKEN": "unsaid", "MORELIKE_PATH_PREFIX": "/pictures"}


def test_it_talks_to_a_real_server_with_a_token_below_a_prefix(library, digits):
    with serving(library.settings.data_dir, env=SETTINGS) as server:
        client = Client(f"{server.url}/pictures/", "unsaid")
        upload = client.send_file("/uploads", encoded(noise(1)), 'a "b"\r\n.png')
        query = {"upload_ids": [upload["id"]]}
        session = client.post("/sessions", {"collection_id": digits, "query": query})
        route = f"/sessions/{session['id']}"
        assert len(client.items(f"{route}/results", hide_answered=True, exact=None)) == 300
        assert client.download(f"{route}/export", scope="all").count(b"\n") == 301
        # Have the server hang up, as it does when a connection lies idle.
        connection = client._local.connection.sock
        connection.shutdown(socket.SHUT_WR)
        until(lambda: connection.recv(1, socket.MSG_PEEK) == b"")
        assert client.request("DELETE", route) is None
        with pytest.raises(ClientError, match="There is no session 1") as refused:
            client.get(route)
        assert (refused.value.status, refused.value.code) == (404, "not_found")
        with pytest.raises(ClientError, match="needs its token"):
            Client(client.url).get("/sessions")
        with pytest.raises(ClientError, match="not as morelike does"):
            Client(f"{server.url}/elsewhere", "unsaid").get("/sessions")
    with pytest.raises(ClientError, match="Nothing answers"):
        client.get("/health")


def test_an_address_with_no_scheme_is_refused():
    with pytest.raises(ClientError, match="such as http://"):
        Client("localhost:8000")


def test_importing_it_loads_nothing_of_the_server():
    code = "import sys, morelike; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-S", "-c", code], cwd=ROOT / "app", text=True
    )
    own = {name.split(".")[1] for name in loaded.split() if name.startswith("morelike.")}
    assert own == {"client", "suffixes", "telemetry"}


def test_it_works_again_after_a_request_is_interrupted(server, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    client = Client(server, f"{TOKEN}\n")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(http.client.HTTPConnection, "getresponse", interrupt)
        client.get("/collections")
    assert client.collections() == []


@pytest.mark.parametrize(
    "reply", [b"Content-Length: 9\r\n\r\nhalf", b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"]
)
def test_a_download_that_breaks_off_leaves_no_file(folder, reply):
    def reply_once():
        with listener.accept()[0] as connection:
            connection.recv(10_000)
            connection.sendall(b"HTTP/1.1 200 OK\r\n" + reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=reply_once).start()
        client = Client(f"http://127.0.0.1:{listener.getsockname()[1]}")
        with pytest.raises(ClientError, match="broke off"):
            Collection(client, {"id": 1, "name": "a"}).export_vectors(folder / "v.npz")
    assert not [*folder.iterdir()]
