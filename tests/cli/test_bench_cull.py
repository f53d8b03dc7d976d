import json

from tests.shoots import scene
from tests.support import encoded, put, run


def test_it_makes_a_shoot_and_its_copies_and_culls_them(folder, tmp_path):
    for seed in range(3):
        put(folder, f"{seed}.png", encoded(scene(seed)))
    options = ("--large", 0, "--encoder", "classic", "--out", tmp_path / "out")
    done = run("bench", "cull", folder, *options, data_dir=tmp_path / "data")
    assert done.returncode == 0, done.stderr
    figures = json.loads((tmp_path / "out/results.json").read_text())["figures"]
    counts = {each["what"].partition(".")[0]: each["count"] for each in figures}
    assert counts["Only the good frame kept"] == counts["Copies found: mirrored"] == 3
    assert counts["Good frames rejected"] == counts["Pictures taken for a copy of another"] == 0
