from tests.support import printed, put


def test_answers_lists_the_rows_that_it_leaves_out(api, library, digits, tmp_path):
    api.start(1, 1)
    table = put(tmp_path, "t.csv", b"path,label\n0/0010.png,yes\nabsent.png,no\n")
    done = printed(
        "answers", table, "--session", 1, "--skip-unmatched", data_dir=library.settings.data_dir
    )
    assert done["imported"] == 1 and done["unmatched"][0]["path"] == "absent.png"


def test_answers_reads_a_table_in_the_encoding_that_is_named(api, library, digits, tmp_path):
    api.start(1, 1)
    table = put(tmp_path, "t.csv", "path,label,annotator\n0010.png,yes,Zoë\n".encode("cp1252"))
    options = ("--session", 1, "--encoding", "cp1252")
    printed("answers", table, *options, data_dir=library.settings.data_dir)
    assert api.items("/sessions/1/labels")[0]["annotator"] == "Zoë"
