"""Starts the app on a loopback port."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from railwright.caller import option
from railwright.errors import InputError
from railwright.extras import import_extra
from railwright.files.paths import confined_to

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642
"""A browser keeps unsaved edits by port, so a restart should find the same one."""


def serve(designs: Sequence[Path], port: int | None, open_browser: bool, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. The last design is edited, and is merged onto the others."""
    uvicorn = import_extra("uvicorn", needed_by="serve", extra="app")
    for module in ("starlette", "python_multipart"):
        import_extra(module, needed_by="serve", extra="app")
    from railwright.app import folder, workers
    from railwright.app.guard import Guard
    from railwright.app.routes import Routes

    with confined_to(Path.cwd()):
        names = [folder.opened(str(path))["name"] for path in designs]
    with _listening(port) as listener:
        # Connections inherit it. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        workers.prepare()
        app = Guard(Routes(names).app(), port, token, ticket=secrets.token_urlsafe(24))
        settings = uvicorn.Config(app, log_level="critical", lifespan="off", ws="none", timeout_graceful_shutdown=1)
        announce(f"http://{LOOPBACK}:{port}/?token={token}")
        if open_browser:
            # Some browsers are waited for, and they would wait for the server.
            address = f"http://{LOOPBACK}:{port}/?ticket={app.ticket}"
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((LOOPBACK, 0))
        cause = f"port {port} cannot be used: {error.strerror.partition(' (')[0] if error.strerror else error}."
        raise InputError(f"{cause} Choose another, or 0 for any.", place=option("port")) from None
