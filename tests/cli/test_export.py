from tests.support import run


def test_export_fills_a_folder_and_never_overwrites(api, library, digits, digits_folder, tmp_path):
    matches = [row["path"] for row in api.table(api.taught(1, api.images(1)[0]))]
    for format in ("copies", "links", "csv"):
        command = ("export", "--session", 1, "--format", format, "--out", tmp_path / format)
        assert run(*command, data_dir=library.settings.data_dir).returncode == 0
        again = run(*command, data_dir=library.settings.data_dir)
        assert again.returncode == 1 and "already" in again.stderr
    for path in matches:
        assert (tmp_path / "copies" / path).read_bytes() == (digits_folder / path).read_bytes()
        assert (tmp_path / "links" / path).readlink() == digits_folder / path


def test_an_empty_export_says_so(api, library, digits):
    api.start(1, 1)
    command = ("export", "--session", 1, "--scope")
    empty, full = (
        run(*command, scope, data_dir=library.settings.data_dir) for scope in ("answers", "all")
    )
    assert (empty.returncode, empty.stdout.split()) == (0, ["path,label,annotator,time"])
    assert "is empty" in empty.stderr and "is empty" not in full.stderr
