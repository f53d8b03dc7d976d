import json
import os
import subprocess
import sys

import pytest

# The command, followed by a look at the libraries that it has loaded, or would load later.
SCRIPT = """
import atexit, json, threadpoolctl
from morelike.cli import main

@atexit.register
def report():
    import scipy.linalg
    found = threadpoolctl.threadpool_info()
    print(json.dumps([each["num_threads"] for each in found if each["user_api"] == "blas"]))

main()
"""


@pytest.mark.skipif(os.cpu_count() < 2 or sys.platform != "linux", reason="it needs OpenBLAS")
@pytest.mark.parametrize(("given", "threads"), [({}, 1), ({"OPENBLAS_NUM_THREADS": "2"}, 2)])
def test_the_command_keeps_blas_to_one_thread_unless_told_otherwise(tmp_path, given, threads):
    env = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    command = [sys.executable, "-c", SCRIPT, "collections", "list", "--data-dir", tmp_path]
    done = subprocess.run(command, env=env | given, capture_output=True, text=True, check=True)
    assert set(json.loads(done.stdout)) == {threads}
