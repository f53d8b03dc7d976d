import subprocess
import sys

from tests.support import digit_of, encoded, noise, serving

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def fuzz(library, folder, examples, phases):
    with serving(library.settings.data_dir, env={"MORELIKE_ROOTS": str(folder)}) as server:
        session, attribute = server.taught(1, server.images(1)[0]), server.attribute(1)
        server.answer_pairs(attribute, digit_of), server.upload(encoded(noise(1)))
        server.post(f"{session}/check"), server.post(f"{session}/links", {"name": "one"})
        # Real ids, so that requests get past the look-up. Removing comes last, and takes any id.
        ids = ("collection_id", "session_id", "attribute_id", "image_id", "upload_id", "id")
        (folder / "schemathesis.toml").write_text(
            "[parameters]\n" + "".join(f'"path.{id}" = 1\n' for id in ids)
        )
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        command += [
            "--checks",
            CHECKS,
            "--max-examples",
            str(examples),
            "--phases",
            phases,
            "--seed",
            "0",
        ]
        for which in ("--exclude-method", "--include-method"):
            done = subprocess.run(
                [*command, which, "DELETE"], cwd=folder, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout[-6000:] + done.stderr
            (folder / "schemathesis.toml").unlink(missing_ok=True)


def test_no_request_gets_a_500_or_an_undocumented_reply(library, digits, folder):
    fuzz(library, folder, examples=8, phases="fuzzing")
