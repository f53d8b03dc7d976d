import os

from morelike.kinds.sessions.unused_uploads import remove_unused_uploads
from tests.support import encoded, noise


def test_old_uploads_go_unless_a_search_or_its_history_needs_them(api, library, digits):
    def upload(seed):
        return api.upload(encoded(noise(seed))).json()["id"]

    used, replaced, of_a_removed_search, unused, same_file_as_used = map(upload, [1, 2, 3, 4, 1])
    session = api.start(1, query={"upload_ids": [replaced]})
    api("PATCH", session, {"query": {"upload_ids": [used]}})
    api("DELETE", api.start(1, query={"upload_ids": [of_a_removed_search]}))
    for file in (folder := library.settings.data_dir / "uploads").iterdir():
        os.utime(file, (0, 0))
    new = upload(5)
    remove_unused_uploads(library)
    for id in (used, replaced, new):
        assert api.download(f"/uploads/{id}/thumbnail")
    for id in (of_a_removed_search, unused, same_file_as_used):
        api.refusal(404, "GET", f"/uploads/{id}/thumbnail")
    assert len(list(folder.iterdir())) == 3
