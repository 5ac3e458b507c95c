"""A real Asterisk, in a network namespace that has nothing but loopback."""

import ctypes
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ADDRESS = ("127.0.0.1", 5060)
EXTENSION, PASSWORD = "6001", "a fictional secret"
CLONE_NEWNET = 0x40000000

MODULES = """res_pjproject res_sorcery_config res_sorcery_memory res_sorcery_astdb res_pjsip
res_pjsip_session res_pjsip_pubsub res_pjsip_registrar res_pjsip_authenticator_digest
res_pjsip_endpoint_identifier_user res_pjsip_sdp_rtp res_pjsip_refer res_pjsip_caller_id res_rtp_asterisk
res_timing_timerfd chan_pjsip codec_ulaw codec_alaw codec_g722 codec_resample bridge_simple bridge_softmix
pbx_config app_dial app_playtones app_verbose res_http_websocket res_geolocation res_statsd
res_srtp res_pjsip_diversion res_pjsip_dtmf_info res_pjsip_endpoint_identifier_ip res_pjsip_header_funcs
app_senddtmf func_callerid"""

FILES = {
    "modules.conf": "[modules]\nautoload=no\n" + "".join(f"load={name}.so\n" for name in MODULES.split()),
    "logger.conf": "[logfiles]\nconsole=notice,warning,error,verbose(3)\n",
    "rtp.conf": "[general]\nrtpstart=10000\nrtpend=10400\nicesupport=no\n",
    "pjsip.conf": f"""
[udp]
type=transport
protocol=udp
bind={ADDRESS[0]}:{ADDRESS[1]}

[phone](!)
type=endpoint
context=hospital
allow=!all,ulaw,alaw,g722
direct_media=no

[{EXTENSION}](phone)
auth={EXTENSION}
aors={EXTENSION}

[{EXTENSION}]
type=auth
username={EXTENSION}
password={PASSWORD}

[{EXTENSION}]
type=aor
max_contacts=1
remove_existing=yes
minimum_expiration=10

[patient](phone)
[baresip](phone)
""",
    "extensions.conf": f"""
[hospital]
exten => {EXTENSION},1,Dial(PJSIP/{EXTENSION},20)
exten => _X!,1,Verbose(0,Staff answered on ${{EXTEN}})
 same => n,Answer()
 same => n,PlayTones(440)
 same => n,Wait(30)
""",
}


@contextmanager
def loopback_only():
    """Moves this thread, and whatever it starts, into a new network namespace."""
    libc = ctypes.CDLL(None, use_errno=True)
    with Path("/proc/thread-self/ns/net").open() as outside:
        if libc.unshare(CLONE_NEWNET):
            raise PermissionError(os.strerror(ctypes.get_errno()))
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(outside.fileno(), CLONE_NEWNET) == 0


class Asterisk:
    def __init__(self, root, folder, extra, port):
        self.log = folder / "log"
        inside = Path("/") / folder.relative_to(root)
        places = "".join(f"ast{name}dir={inside}\n" for name in ("etc", "db", "run", "log", "spool", "key"))
        for name, text in {**FILES, "asterisk.conf": f"[directories]\n{places}"}.items():
            (folder / name).write_text(text.replace(":5060\n", f":{port}\n") + extra.get(name, ""))
        self._command = ["chroot", root, "/usr/sbin/asterisk", "-C", inside / "asterisk.conf"]
        self._process = None

    def start(self):
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                [*self._command, "-fnvvv"], stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        assert eventually(lambda: "fully booted" in self.ask("core waitfullybooted")), self.log.read_text()

    def stop(self):
        self._process.kill()
        self._process.wait()
        (self.log.parent / "astdb.sqlite3").unlink(missing_ok=True)  # it forgets who was registered

    def ask(self, command):
        return subprocess.run([*self._command, "-rx", command], capture_output=True, text=True).stdout

    def knows_us(self, extension=EXTENSION):
        return f" {extension}/sip:" in self.ask("pjsip show contacts")


@contextmanager
def asterisk(root, pjsip="", dialplan="", modules="", port=ADDRESS[1]):
    """Adds to pjsip.conf, where `(phone)` is a template; to the context [hospital]; and to MODULES."""
    loads = "".join(f"load={name}.so\n" for name in modules.split())
    extra = {"pjsip.conf": pjsip, "extensions.conf": dialplan, "modules.conf": loads}
    with TemporaryDirectory(dir=root / "tmp") as folder:
        pbx = Asterisk(root, Path(folder), extra, port)
        pbx.start()
        try:
            yield pbx
        finally:
            pbx.stop()


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()
