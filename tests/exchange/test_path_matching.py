import unicodedata

import pytest

from morelike.exchange.tables.path_matching import Matcher

DECOMPOSED = unicodedata.normalize("NFD", "été/café au lait.jpg")
KNOWN = [
    *("cats/1.jpg", "dogs/1.jpg", "dogs/rex.jpg", "top.jpg", "cats/top.jpg", DECOMPOSED),
    *("2021/June/sea (2).jpg", "100%25.jpg", "case/a.jpg", "case/A.jpg", "alone.jpg"),
]


def fitting(path, *others):
    return Matcher(KNOWN, {"": "/home/me/Pictures"}).match([path, *others])[path]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("/home/me/Pictures/top.jpg", "top.jpg"),
        ("C:\\Users\\Ann\\Bilder\\CATS\\1.JPG", "cats/1.jpg"),
        ("\\\\nas\\share\\dogs\\1.jpg", "dogs/1.jpg"),
        ("../data/images/dogs/1.jpg", "dogs/1.jpg"),
        ("/mnt/old/cats/top.jpg", "cats/top.jpg"),
        ("/mnt/old/top.jpg", "top.jpg"),
        ("/mnt/flat/rex.jpg", "dogs/rex.jpg"),
        ("/mnt/old/case/A.jpg", "case/A.jpg"),
        ("June/sea (2).jpg", "2021/June/sea (2).jpg"),
        ("s3://bucket/set/cats/1.jpg", "cats/1.jpg"),
        ("s3://bucket/100%25.jpg", "100%25.jpg"),
        ("https://host/set/dogs/1.jpg?signature=a/b#top", "dogs/1.jpg"),
        ("file:///D:/2021/June/sea%20(2).jpg", "2021/June/sea (2).jpg"),
        ("/data/local-files/?d=cats/top.jpg", "cats/top.jpg"),
        ("http://host:8080/data/local-files/?d=set%5Cdogs%5C1.jpg", "dogs/1.jpg"),
        ("/data/local-files/?d=set/%C3%A9t%C3%A9/caf%C3%A9%20au%20lait.jpg", DECOMPOSED),
        ("/data/upload/3/8f3a2b1c-rex.jpg", "dogs/rex.jpg"),
        ("/data/upload/3/8f3a2b1c-sea_2.jpg", "2021/June/sea (2).jpg"),
        ("été/café au lait.jpg", DECOMPOSED),
        ("CAFÉ AU LAIT.jpg", DECOMPOSED),
    ],
)
def test_a_path_is_matched_whoever_wrote_it(written, meant):
    assert fitting(written) == [meant]


@pytest.mark.parametrize(
    "written", ["1.jpg", "/mnt/flat/1.jpg", "/data/upload/3/8f3a2b1c-top.jpg", "CASE/a.JPG"]
)
def test_a_path_that_fits_two_pictures_gives_both(written):
    assert len(fitting(written)) == 2


@pytest.mark.parametrize(
    "written",
    [
        *("cats/rex.jpg", "/mnt/old/cats/rex.jpg", "birds/rex.jpg", "dogs/alone.jpg"),
        *("/home/me/Pictures/gone/alone.jpg", "not-alone.jpg", "", "/", ".", "http://["),
    ],
)
def test_a_picture_that_is_gone_is_not_taken_for_its_namesake(written):
    assert fitting(written) == []


def test_a_name_alone_does_not_match_if_the_table_has_it_in_two_folders():
    assert fitting("/mnt/wolves/rex.jpg", "/mnt/dogs/rex.jpg") == []


def test_imported_full_paths_match_those_of_another_machine():
    known, written = ["/srv/set/a/1.jpg", "/srv/set/b/1.jpg"], ["D:\\x\\b\\1.jpg", "a/1.jpg"]
    assert [*Matcher(known, {}).match(written).values()] == [known[1:], known[:1]]
