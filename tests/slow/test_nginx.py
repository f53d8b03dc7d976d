"""A judge's link through Debian's nginx, with HTTPS and a path prefix, as the docs set it up."""

import re
import shutil
import socket
import subprocess

import pytest
from playwright.sync_api import expect

from morelike import Client
from tests.browser.support import chromium, press, route_of
from tests.support import ROOT, serving, until

pytestmark = pytest.mark.slow
TOKEN = "a-token-for-the-tests"
SETTINGS = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log access.log;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate own.pem; ssl_certificate_key own.pem;
        {location}
    }}
}}
"""


@pytest.fixture
def proxied(tmp_path, digits_folder):
    """The server's own address, and the one that nginx gives it."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or pytest.skip("no nginx")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    certify = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout own.pem -out own.pem"
    )
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    public = f"https://127.0.0.1:{port}"
    env = {"MORELIKE_TOKEN": TOKEN, "MORELIKE_PATH_PREFIX": "/morelike"}
    env["MORELIKE_PUBLIC_URL"] = public
    with serving(tmp_path / "data", digits_folder, "--encoder", "pixels", env=env) as api:
        own = re.match(r"http://[^/]+", str(api.url))[0]
        documented = re.search(r"```nginx(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
        location = documented[1].replace("http://127.0.0.1:8000", own)
        (tmp_path / "nginx.conf").write_text(SETTINGS.format(port=port, location=location))
        command = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]
        with subprocess.Popen(command) as process:
            try:
                until((tmp_path / "nginx.pid").exists)
                yield f"{own}/morelike", f"{public}/morelike"
            finally:
                process.terminate()


@pytest.mark.parametrize("judges", [None, 5])
def test_a_judge_answers_and_the_owner_signs_in(proxied, tmp_path, judges):
    own, public = proxied
    owner = Client(own, TOKEN)
    scale = owner.collection(1).wait().new_scale("large")
    terms = {"name": "Ann", "questions": 3, "judges": judges}
    link = owner.post(f"/attributes/{scale.id}/links", terms)["public_url"]
    with chromium() as browser:
        page, replies = browser.new_context(ignore_https_errors=True).new_page(), []
        page.on("response", lambda reply: replies.append((reply.url, reply.status)))
        page.goto(link)
        if judges:
            page.get_by_role("button", name="Start").click()
        route_of(page)  # Keys count once its scripts have loaded.
        for _ in range(3):
            page.wait_for_function("() => document.querySelector('.current img')?.naturalWidth")
            press(page, "ArrowLeft")
        expect(page.locator("main")).to_contain_text("That is all")
        assert [each for each in replies if not each[0].startswith(public) or each[1] >= 400] == []
        assert [each["annotator"][:3] for each in scale.answers()] == ["Ann"] * 3

        page.goto(f"{public}/colleagues/attributes/{scale.id}")
        page.fill("#token", TOKEN), page.keyboard.press("Enter")
        expect(page.locator("[data-link]")).to_have_value(link)
        assert all(cookie["secure"] for cookie in page.context.cookies())
    assert link.rpartition("/")[2] not in (tmp_path / "access.log").read_text()
