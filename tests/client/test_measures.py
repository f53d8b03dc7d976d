from tests.graded import draw_graded, levels_of
from tests.support import index


def test_lists_and_searches_take_a_measure(notebook, library, folder, tmp_path):
    collection = notebook.collection(index(library, draw_graded(folder), encoder="classic").id)
    rising = sorted([0, 1, 2] * 9)
    assert levels_of("sharpness", collection.pictures(sort="blurriest")) == rising
    album = collection.new_album("all", collection.pictures())
    assert levels_of("brightness", album.pictures(sort="darkest")) == rising
    lines = album.export(tmp_path / "album.txt", sort="least_colourful").read_text().split()
    assert [int(line[-5]) for line in lines] == rising
    search = collection.new_search(like=["111.png"])
    search.constrain("brightness", "more", "111.png")
    assert levels_of("brightness", search.results())[-9:] == [0] * 9
    search.change(cutoff=27), search.sort_by("sharpness", descending=False)
    assert levels_of("sharpness", search.results()) == rising
    search.sort_by(None)
    assert search.info()["sort"] is None
