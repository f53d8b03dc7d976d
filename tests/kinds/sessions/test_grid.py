from hypothesis import given
from hypothesis import strategies as st

from morelike.library.tables import Image
from morelike.web.kinds.sessions import grid


@given(st.lists(st.sampled_from([(60, 40), (40, 60), (None, None)]), max_size=30))
def test_a_grid_has_no_holes_reads_in_rows_and_keeps_its_order(sizes):
    images = [Image(id=id, width=w, height=h) for id, (w, h) in enumerate(sizes)]
    placed = grid.laid_out(images)
    assert sorted(image.id for image, _ in placed) == [*range(len(sizes))]
    covered = [(c.column, c.row + row) for _, c in placed for row in range(c.rows)]
    assert sorted(covered) == [divmod(at, 6) for at in range(len(covered))]
    assert len(covered) % 6 == 0
    assert [c[:2] for _, c in placed] == sorted(c[:2] for _, c in placed)
    assert grid.laid_out([image for image, _ in placed]) == placed
