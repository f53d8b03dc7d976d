"""The real server. .ci/check-install also runs these against an installed copy."""

import queue
import re
import socket

import pytest

from morelike.cli import main
from morelike.indexing.manage import folders
from tests.support import class_of, run, serving


def test_it_indexes_a_folder_and_answers_survive_being_killed(tmp_path, digits_folder):
    with serving(tmp_path, digits_folder, "--encoder", "pixels") as api:
        assert api.settled(1)["images"] == 300
        session = api.start(1, 1)
        api.answer_batch(session, lambda image: class_of(image) == "0")
        routes = [f"{session}/{part}" for part in ("labels", "batch", "results")]
        before = [api.get(route) for route in routes]
        api.process.kill()
    with serving(tmp_path) as api:
        assert [api.get(route) for route in routes] == before
        for page in ("/", "/collections/1", session, "/docs"):
            reply = api.client.get(page)
            assets = re.findall(r'(?:src|href)="(/static/[^"]+)"', reply.text)
            assert reply.status_code == 200 and assets
            assert all(api.client.get(asset).status_code == 200 for asset in assets)


def test_it_resumes_unfinished_indexing_and_sees_what_a_command_adds(library, digits_folder):
    data_dir = library.settings.data_dir
    folders.add_folder(library, digits_folder / "1", encoder="pixels")
    with serving(data_dir) as api:
        assert api.settled(1)["images"] == 30
        assert run("index", digits_folder, "--encoder", "pixels", data_dir=data_dir).returncode == 0
        assert len(api.items(f"{api.start(2, api.images(2)[0]['id'])}/batch")) == 10


def test_the_command_by_itself_serves_and_opens_the_browser(monkeypatch, tmp_path):
    opened, ports = queue.Queue(), []

    def listen(host, port):
        ports.append(port)
        return socket.create_server((host, 0))  # Someone may be using morelike on this machine.

    monkeypatch.setenv("MORELIKE_DATA_DIR", str(tmp_path))
    monkeypatch.setattr("sys.argv", ["morelike"])
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr("morelike.threads.use_one", lambda: None)
    monkeypatch.setattr("morelike.cli._let_any_name_be_printed", lambda: None)
    monkeypatch.setattr("morelike.cli.serve._listen", listen)
    monkeypatch.setattr("morelike.cli.serve.serve_until_interrupted", lambda *_: None)
    monkeypatch.setattr("webbrowser.open", opened.put)
    with pytest.raises(SystemExit, match="0"):
        main()
    assert ports == [8000] and re.fullmatch(r"http://127.0.0.1:\d+/", opened.get(timeout=30))
