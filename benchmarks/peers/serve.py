"""One peer's process, run in the peers' environment. It prints its SIP port, and lives until stdin closes."""

import asyncio
import importlib
import sys
from functools import partial
from pathlib import Path

from benchmarks.peers import recognisers, script
from benchmarks.peers.bridge import Switchboard
from benchmarks.peers.configurations import PEERS


async def serve(name: str, whisper: str, speech: str) -> None:
    peer = PEERS[name]
    framework = importlib.import_module(f"benchmarks.peers.{peer.framework}_session")
    recogniser = (recognisers.fast if peer.fast_recogniser else recognisers.stock)(Path(whisper))
    switchboard = Switchboard(partial(framework.session, peer, recogniser), script.load(Path(speech)))
    print(switchboard.sip.getsockname()[1], flush=True)
    sys.stdout = sys.stderr  # nothing reads the pipe from here on
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
