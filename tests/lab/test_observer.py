import json
import socket
import threading
import time

import numpy as np
import pytest
from pytest import approx

from appliance.lab.caller import Caller
from appliance.lab.clips import Clip
from appliance.lab.figures import percentile, share
from appliance.lab.observer import Observer
from appliance.lab.report import write_report
from appliance.lab.rtp import Stream
from appliance.lab.signalling import describe_media, parse, respond
from appliance.lab.speaker import Channel
from appliance.lab.trials import Trial
from models.audio import decibels


def tone(seconds):
    return (0.2 * np.sin(np.arange(round(8000 * seconds)) * 0.4)).astype(np.float32)


def hearing(*spans):
    observer = Observer()
    for frame in range(500):
        loud = any(start <= frame / 50 < end for start, end in spans)
        observer.receive(frame / 50, tone(0.02) * (1 if loud else 0.02))
    return observer


def test_stop_gap_and_cuts():
    assert hearing((0, 1.2), (4, 5)).stop_time((1, 3)) == approx(0.2)
    assert hearing((0, 1.2), (4, 5)).gap((1, 3)) == approx(1)
    assert hearing((0, 1.1), (2, 2.5)).stop_time((1, 3)) == approx(1.5), "starting again is not stopping"
    assert hearing((0, 1.5), (1.8, 2.6)).stop_time((1, 1.3)) == approx(1.6), "nor is drawing breath"
    assert hearing((0, 0.5)).gap((1, 2)) is None
    assert hearing((2.5, 2.6), (8, 9)).cuts([(1, 2), (3, 4), (5, 6)]) == [True, False]


def mirror(sip, codec, delay, held):
    """An agent of known delay: it returns each packet that much later, and notes how long it really took."""
    with socket.socket(type=socket.SOCK_DGRAM) as rtp:
        rtp.bind(("127.0.0.1", 0))
        rtp.settimeout(0.3)
        packet, caller = sip.recvfrom(4096)
        contact = {"Contact": "<sip:mirror@127.0.0.1>"}
        sip.sendto(
            respond(parse(packet)[1], "200 OK", contact, describe_media(rtp.getsockname(), codec)), caller
        )

        def send(packet, peer, came):
            held.append(time.time() - came)
            rtp.sendto(packet, peer)

        with pytest.raises(TimeoutError):
            while True:
                threading.Timer(delay, send, (*rtp.recvfrom(2048), time.time())).start()


def mirrored(channel, delay):
    held = []
    with socket.socket(type=socket.SOCK_DGRAM) as sip:
        sip.bind(("127.0.0.1", 0))
        agent = threading.Thread(target=mirror, args=(sip, channel.codec, delay, held))
        agent.start()
        with Caller(sip.getsockname(), "mirror", channel) as caller:
            (phrase,) = caller.say(Clip(tone(0.1), ((0, 0.1),)))
            caller.wait(0.5)
        agent.join()
    return caller.observer, phrase, held


def test_the_observer_measures_a_known_delay_on_the_wire():
    observer, phrase, held = mirrored(Channel(), 0.25)
    assert observer.gap(phrase) + (phrase[1] - phrase[0]) == approx(held[0], abs=0.015)
    assert held[0] >= 0.25


def test_loss_drops_about_that_share_of_packets():
    assert 8 <= len(mirrored(Channel(loss=0.5), 0.0)[2]) <= 22


@pytest.mark.parametrize("codec", ["PCMU", "PCMA", "G722"])
def test_each_codec_keeps_the_level(codec):
    stream = Stream(codec)
    decoded = [stream.decode(stream.audio_packet(frame)) for frame in tone(0.2).reshape(-1, 160)]
    assert decibels(decoded[-1]) == approx(decibels(tone(0.2)), abs=1)


def test_intervals():
    none_of_ten = share([False] * 10)
    assert (none_of_ten.value, none_of_ten.high) == (0, approx(27.8, abs=0.1))
    median = percentile([*np.linspace(0, 1, 101), None], 50)
    assert (median.value, median.count) == (approx(500), 101)
    assert 350 < median.low < 500 < median.high < 650


def test_the_report_keeps_names_as_text(tmp_path):
    trial = Trial("<script>", "turn", "<b>", "turn", [(1, 2), (3, 4)], [(4.5, 5)], [(1.0, False)], gap=0.5)
    write_report(tmp_path, [trial], {})
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert "gap 500 ms" in page
    assert "<circle" in page
    summary = json.loads((tmp_path / "results.json").read_text())["summary"]
    assert summary["turn: pauses cut"]["<script>"]["value"] == 0
