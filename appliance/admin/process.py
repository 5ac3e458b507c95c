"""The admin process. It has the lowest priority, and speaks plain HTTP only on loopback."""

import errno
import os
import socket
from pathlib import Path
from threading import Event, Thread

import uvicorn

from appliance.admin.app import create_app
from appliance.admin.tls import server_context
from appliance.admin.web import Shared
from appliance.errors import Problem
from appliance.records.retention import keep_purging
from appliance.site.sections.admin import Admin
from appliance.site.settings import Settings


def run(settings: Settings, _sockets: Path, stopping: Event) -> None:
    listener = listen(settings.admin)
    os.nice(15)
    server = create_server(settings)

    def stop() -> None:
        stopping.wait()
        server.should_exit = True

    Thread(target=stop, daemon=True).start()
    Thread(target=keep_purging, args=(settings, stopping), daemon=True).start()
    server.run([listener])


def create_server(settings: Settings) -> uvicorn.Server:
    tls = server_context(settings.admin)
    config = uvicorn.Config(
        create_app(Shared(settings)),
        log_config=None,
        log_level="error",
        access_log=False,  # an address may hold a search for a patient
        server_header=False,
        proxy_headers=bool(settings.admin.names),  # from loopback only, and a proxy needs its name there
        ws="none",
        timeout_graceful_shutdown=2,
    )
    config.load()
    config.ssl = tls
    return uvicorn.Server(config)


def listen(admin: Admin) -> socket.socket:
    family = socket.AF_INET if admin.address.version == 4 else socket.AF_INET6
    try:
        listener = socket.create_server((str(admin.address), admin.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        cure = "stop what holds it, or choose another with --admin-port"
        if error.errno == errno.EADDRNOTAVAIL:
            cure = "set admin.address to one of this machine's"
        raise Problem(f"TCP port {admin.port}: {cause}; {cure}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
    return listener
