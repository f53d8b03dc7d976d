import socket
import subprocess
import sys

import pytest

from morelike import Client, ClientError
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


def test_the_examples_start_where_nothing_is_installed():
    for example in ("search_by_example.py", "order_by_attribute.py"):
        subprocess.run([sys.executable, "-S", ROOT / "examples" / example, "--help"], check=True)
