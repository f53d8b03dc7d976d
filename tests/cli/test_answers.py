from tests.support import printed, put


def test_answers_lists_the_rows_that_it_leaves_out(api, library, digits, tmp_path):
    api.start(1, 1)
    table = put(tmp_path, "t.csv", b"path,label\n0/0010.png,yes\nabsent.png,no\n")
    done = printed(
        "answers", table, "--session", 1, "--skip-unmatched", data_dir=library.settings.data_dir
    )
    assert done["imported"] == 1 and done["unmatched"][0]["path"] == "absent.png"
