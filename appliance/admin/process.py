"""The admin process. It has the lowest priority, and listens on this machine alone."""

import os
import socket
from pathlib import Path
from threading import Event, Thread

import uvicorn

from appliance.admin.app import create_app
from appliance.errors import Problem
from appliance.records.database import open_database
from appliance.site.settings import Settings


def run(settings: Settings, _sockets: Path, stopping: Event) -> None:
    port = settings.admin.port
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise Problem(
            f"TCP port {port}: {cause}; stop what holds it, or choose another with --admin-port."
        ) from None
    app = create_app(settings, open_database(settings))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False, server_header=False))
    os.nice(15)

    def stop() -> None:
        stopping.wait()
        server.should_exit = True

    Thread(target=stop, daemon=True).start()
    server.run([listener])
