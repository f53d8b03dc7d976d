"""The image's install steps and the services' commands, outside a container."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx2
import pytest
import yaml

from tests.support import ROOT, Api, draw_digits, until

pytestmark = pytest.mark.slow


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return str(free.getsockname()[1])


def test_the_image_installs_and_every_service_becomes_healthy(tmp_path, postgres):
    url = postgres.new_database()
    here = {path: f"{tmp_path}{path}" for path in ("/source", "/opt", "/data", "/pictures")}
    here |= {"postgresql://morelike@database/morelike": url, "5432": str(httpx2.URL(url).port)}
    here |= {port: free_port() for port in ("8000", "8786", "8788")}
    here |= {"0.0.0.0": "127.0.0.1", "//scheduler": "//127.0.0.1"}
    here |= {"--host, scheduler": "--host, 127.0.0.1", "/pictures, ": f"{tmp_path}/pictures, "}

    def localised(name):
        text = re.sub(r"\$\{\w+:-(.*?)\}", r"\1", (ROOT / name).read_text())
        text = re.sub(r"\$\{\w+:\?.*?\}", "unsaid", text)
        return re.sub("|".join(map(re.escape, here)), lambda found: here[found[0]], text)

    (source := tmp_path / "source").mkdir()
    for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    env = os.environ | {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
    env.pop("PYTHONPATH", None)
    for kind, rest in re.findall(r"^(RUN|ARG|ENV) (.*)", localised("Dockerfile"), re.MULTILINE):
        if kind == "RUN" and "useradd" not in rest:
            subprocess.run(rest, shell=True, env=env, check=True, stdout=subprocess.DEVNULL)
        elif kind != "RUN" and "/models" not in rest:  # The models are already downloaded.
            name, value = rest.split("=")
            env[name] = value.replace("$PATH", env["PATH"])

    draw_digits(tmp_path / "pictures", 10)
    services = yaml.load(localised("docker-compose.yml"), yaml.BaseLoader)["services"]
    env |= services["server"]["environment"] | {"MORELIKE_TOKEN": "a-token-for-the-tests"}
    with ExitStack() as stack:
        for name in ("database", "scheduler", "worker", "server"):
            if name == "server":
                index = ["morelike", "index", here["/pictures"], "--json", "--scheduler"]
                printed = subprocess.check_output([*index, f"127.0.0.1:{here['8786']}"], env=env)
                assert json.loads(printed)["encoded"] == 10
            if command := services[name].get("command"):
                process = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
                stack.enter_context(process), stack.callback(process.terminate)
            check = services[name]["healthcheck"]["test"][1:]
            until(lambda c=check: subprocess.run(c, env=env, capture_output=True).returncode == 0)
        client = httpx2.Client(base_url=f"http://127.0.0.1:{here['8000']}", trust_env=False)
        api = Api(stack.enter_context(client))
        api.refusal(401, "GET", "/collections")
        client.headers["Authorization"] = f"Bearer {env['MORELIKE_TOKEN']}"
        assert api.settled(1)["images"] == api.get(f"{api.start(1, 1)}/results")["total"] == 10
    assert not (tmp_path / "data/morelike.sqlite").exists()
