"""Drops audio ports while the clock thread is calling them. A race here ends the process."""

import os
import socket
import sys
import time

from appliance.lab.running import free_port
from appliance.media.sip_config import sip_config
from appliance.site.settings import load_settings
from sip.build import make_importable


class SlowFrames:
    """Gives up the GIL in mid-frame, as the VAD does."""

    def receive(self, _pcm):
        time.sleep(0.0002)

    def transmit(self):
        time.sleep(0.0002)
        return bytes(320)


if __name__ == "__main__":
    settings = load_settings(demo=True, sip={"port": free_port(socket.SOCK_DGRAM)})
    make_importable(settings.cache_dir)
    from sip.audio_port import AudioPort
    from sip.endpoint import Endpoint

    endpoint = Endpoint(sip_config(settings), 60)
    sys.setswitchinterval(0.0001)
    for _ in range(60):
        ports = [AudioPort(SlowFrames()) for _ in range(20)]
        for index in range(len(ports)):
            ports[index].startTransmit(ports[index - 1])
        time.sleep(0.02)
        while ports:
            ports.pop()
            time.sleep(0.001)
    os._exit(0)
