"""The real server. .ci/check-install also runs these against an installed copy."""

import re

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
