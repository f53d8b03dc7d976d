"""What a new user meets first."""

from morelike.encoders.siglip2 import Siglip2
from tests.support import index, put


def test_the_users_pictures_are_one_click_away_until_they_are_added(
    client, library, folder, monkeypatch
):
    monkeypatch.setattr("platformdirs.user_pictures_path", lambda: folder / "Bilder")
    assert "own-pictures" not in client.get("/").text
    put(folder, "Bilder/a.png", 1)
    page = client.get("/").text
    assert f'name="folder" value="{folder / "Bilder"}"' in page and "my Bilder folder" in page
    index(library, folder / "Bilder")
    assert "own-pictures" not in client.get("/").text


def test_the_download_is_announced_only_while_it_is_to_come(library, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    fresh = library.settings.model_copy(update={"cache_dir": tmp_path, "models_dir": None})
    assert Siglip2(fresh).needs_download
    assert not Siglip2(fresh.model_copy(update={"models_dir": tmp_path})).needs_download
    Siglip2(fresh).vision.path.touch()
    assert not Siglip2(fresh).needs_download
