"""Writes scenarios for a real SIPp, which shares no code with pjsua2 or the lab, and runs them."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory


def sdp(direction="sendrecv", version=1, address="[media_ip]"):
    return (
        f"v=0\no=- 1 {version} IN IP4 [local_ip]\ns=-\nc=IN IP4 {address}\nt=0 0\n"
        f"m=audio [media_port] RTP/AVP 0\na=rtpmap:0 PCMU/8000\na={direction}\n"
    )


def send(method, sequence, body="", headers=(), same_branch=False):
    """`same_branch` is for a CANCEL, or the ACK of a refusal: they belong to the INVITE's transaction."""
    first = sequence == 1 and method in ("INVITE", "CANCEL")
    branch = f"z9hG4bK-[pid]-[call_number]-{sequence}" + ("" if same_branch or method == "INVITE" else method)
    lines = [
        f"{method} sip:[service]@[remote_ip]:[remote_port] SIP/2.0",
        f"Via: SIP/2.0/UDP [local_ip]:[local_port];branch={branch}",
        "From: <sip:sipp-[pid]-[call_number]@[local_ip]>;tag=[call_number]",
        "To: <sip:[service]@[remote_ip]>" + ("" if first else "[peer_tag_param]"),
        "Call-ID: [call_id]",
        f"CSeq: {sequence} {method}",
        "Contact: <sip:sipp@[local_ip]:[local_port]>",
        "Max-Forwards: 70",
        *headers,
        *(["Content-Type: application/sdp"] if body else []),
        "Content-Length: [len]",
    ]
    return "<send><![CDATA[\n" + "\n".join(lines) + f"\n\n{body}]]></send>"


def receive(code, matching=None, header=None, **attributes):
    """`matching` must be found in the body, or in `header`; what it matched is then [$found]."""
    where = f'search_in="hdr" header="{header}:"' if header else 'search_in="body"'
    check = f'<action><ereg regexp="{matching}" {where} check_it="true" assign_to="found"/></action>'
    extra = "".join(f' {name}="{value}"' for name, value in attributes.items())
    reference = '<Reference variables="found"/>' if matching else ""
    return f'<recv response="{code}"{extra}>{check if matching else ""}</recv>{reference}'


def pause(seconds):
    return f'<pause milliseconds="{round(seconds * 1000)}"/>'


TRYING = receive(100, optional="true")
PROGRESS = TRYING + receive(180, optional="true")


def goodbye(sequence):
    return send("BYE", sequence) + receive(200)


def refused(code, body):
    return [send("INVITE", 1, body), PROGRESS, receive(code), send("ACK", 1, same_branch=True)]


def run(root, address, steps, dialled="main", calls=1, rate=100):
    """Fails unless every call follows the steps."""
    with TemporaryDirectory(dir=root / "tmp") as name:
        folder, inside = Path(name), Path("/") / Path(name).relative_to(root)
        (folder / "call.xml").write_text(
            '<?xml version="1.0"?>\n<scenario>\n' + "\n".join(steps) + "\n</scenario>"
        )
        command = ["chroot", root, "/usr/bin/sipp", "{}:{}".format(*address), "-sf", inside / "call.xml"]
        command += ["-i", "127.0.0.1", "-s", dialled, "-m", calls, "-l", calls, "-r", rate, "-nostdin"]
        command += ["-timeout", 30, "-timeout_error", "-trace_err", "-error_file", inside / "errors"]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=60)
        errors = folder / "errors"
        assert done.returncode == 0, errors.read_text() if errors.exists() else done.stderr
