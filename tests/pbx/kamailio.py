"""A real Kamailio, with the shipped configuration and only its addresses and paths changed."""

import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.lab.signalling import options
from tests.pbx.asterisk import ADDRESS, eventually

DISPATCHER = ("127.0.0.1", 5070)
PEER = "{}:{}".format(*DISPATCHER)
CONFIGURATION = Path(__file__).parents[2] / "deploy/kamailio/kamailio.cfg"


@contextmanager
def kamailio(root, appliances):
    with TemporaryDirectory(dir=root / "tmp") as name:
        folder, inside = Path(name), Path("/") / Path(name).relative_to(root)
        text = CONFIGURATION.read_text().replace("192.0.2.10:5060", PEER)
        for place in ("/etc/kamailio", "/run/kamailio"):
            text = text.replace(place, str(inside))
        (folder / "kamailio.cfg").write_text(text)
        members = [*((1, address) for address in appliances), (2, ADDRESS)]
        (folder / "dispatcher.list").write_text("".join(f"{s} sip:{h}:{p}\n" for s, (h, p) in members))
        command = ["chroot", root, "/usr/sbin/kamailio", "-DD", "-E", "-f", inside / "kamailio.cfg"]
        with subprocess.Popen([*command, "-Y", inside], stdin=subprocess.DEVNULL, process_group=0) as process:
            try:
                assert eventually(lambda: options(DISPATCHER, 0.5) == 200)
                yield
            finally:
                process.terminate()
