"""morelike serve"""

import errno
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import SecretStr
from typer import Argument, Option

from morelike.cli.options import DataDir, EncoderName, Name, Regions
from morelike.cli.output import say, say_if_moved, summary, watch
from morelike.errors import UserError, explain
from morelike.indexing.manage import folders
from morelike.library.library import Library
from morelike.settings import Settings, load_settings
from morelike.web.guards.access import is_loopback
from morelike.web.serving import serve_until_interrupted


def serve(
    folder: Annotated[Path | None, Argument(help="A folder to index in the background.")] = None,
    name: Name = None,
    encoder: EncoderName = None,
    regions: Regions = None,
    host: Annotated[str, Option(help="Any but loopback takes a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    log_requests: Annotated[bool, Option("--log-requests", help="Print a line for each.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Serve every collection, to a browser and over REST."""
    if folder is None and (name or encoder):
        raise UserError("--name and --encoder describe a folder. Give the folder too.")
    if folder is None and regions is not None:
        raise UserError(
            "--regions and --no-regions describe a folder. Give the folder too or, for all "
            "collections, set MORELIKE_REGIONS."
        )
    settings = load_settings(data_dir)
    folder = folder and folders.existing_folder(folder)
    with _listen(host, port) as listener:  # First, so that a port in use changes nothing.
        address, port = listener.getsockname()[:2]
        url = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
        url = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        url = f"{url[:-1]}{settings.path_prefix}/"
        library = Library(settings if is_loopback(address) else _for_others(settings))
        if folder is not None:
            collection = folders.add_folder(
                library, folder, name, encoder, may_encode_again=True, regions=regions
            )
            say_if_moved(collection)
            id = collection.id
            url += f"collections/{id}"
        say(f"morelike is at {url} (Ctrl+C stops it)")
        stop = threading.Event()
        if folder is not None:
            threading.Thread(target=_report, args=(library, id, stop), daemon=True).start()
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        try:
            serve_until_interrupted(library, listener, log_requests)
        finally:
            stop.set()


def _for_others(settings: Settings) -> Settings:
    """Beyond loopback there is always a token, and no folder is open unless it is named."""
    changes: dict[str, object] = {} if "roots" in settings.model_fields_set else {"roots": []}
    if settings.token is None:
        changes["token"] = SecretStr(token := secrets.token_urlsafe(24))
        say(f"Others can reach this address, so it takes a token. Sign in with: {token}")
        say("Set MORELIKE_TOKEN to keep one from start to start.")
    return settings.model_copy(update=changes)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is already in use. If that is morelike, it is at "
                f"http://127.0.0.1:{port}/. Else choose another, with “morelike serve --port”."
            ) from None
        raise UserError(
            f"Cannot listen on {host}, port {port} ({explain(error)}). Change --host or --port."
        ) from None
    # Connections inherit this. Without it, each reply on a kept-alive one waits some 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _report(library: Library, collection_id: int, stop: threading.Event) -> None:
    watch(library, collection_id, stop)
    if not stop.is_set():
        with suppress(UserError):  # The collection has been removed.
            say(summary(library, collection_id))
