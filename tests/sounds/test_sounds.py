import io
import itertools
import re
import wave

import av
import numpy as np
import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from appliance.cli import sound as command
from appliance.errors import Problem
from appliance.site.loading import load_site
from appliance.site.settings import DEMO_SITE
from appliance.sounds import keyboard, pieces, uploads
from appliance.sounds.library import BUILT_IN, Sounds
from appliance.sounds.mastering import through_g711
from models.audio import decibels, frame_decibels, from_pcm, to_pcm
from tests.dialogue.phone import copy_demo, edit

MUSIC = BUILT_IN[1:]
PIECES = (pieces.BOSSA_NOVA, pieces.WALTZ, pieces.AIR, pieces.STROLL)


@pytest.fixture
def sounds(tmp_path):
    return Sounds(tmp_path)


def heard(sounds, name):
    with wave.open(io.BytesIO(sounds.wav(name))) as file:
        assert file.getparams()[:3] == (1, 2, 8000)
        return from_pcm(file.readframes(file.getnframes()))


def share(samples, low, high):
    """Of the energy, in dB."""
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    hertz = np.fft.rfftfreq(len(samples), 1 / 8000)
    return 10 * np.log10(power[(low <= hertz) & (hertz <= high)].sum() / power.sum() + 1e-20)


def click(loop):
    """A step spreads over all frequencies, so it shows above the band."""
    seam = np.roll(loop, 128)[:256]
    return decibels(seam) + share(seam, 3800, 4000)


def tone(seconds=2.0, rate=44100, hertz=523.3, level=0.5):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate + 1)).astype(
        np.float32
    )


def saved(*channels, rate=44100, form="wav", codec="pcm_s16le", cover=False):
    content, layout = io.BytesIO(), {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(channels)]
    with av.open(content, "w", format=form) as file:
        stream = file.add_stream(codec, rate, {"strict": "-2"}, layout=layout)
        if cover:
            picture = file.add_stream("png", width=8, height=8, pix_fmt="rgb24")
            picture.disposition = av.stream.Disposition.attached_pic
            file.mux(picture.encode(av.VideoFrame(8, 8, "rgb24")) + picture.encode())
        frame = av.AudioFrame.from_ndarray(np.stack(channels, 1).reshape(1, -1), "flt", layout)
        frame.rate, frame.pts = rate, 0
        file.mux(stream.encode(frame) + stream.encode())
    return content.getvalue()


def added(sounds, content):
    return from_pcm(sounds.pcm(sounds.add("own", io.BytesIO(content))))


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_sound_keeps_to_the_band_and_loops_without_a_click(sounds, name):
    loop = from_pcm(sounds.pcm(name))
    assert max(share(loop, 0, 150), share(loop, 3650, 4000)) < -45
    assert click(loop) < -80
    assert np.ptp(frame_decibels(heard(sounds, name), 8000)) < 5


@pytest.mark.parametrize("name", MUSIC)
def test_music_lies_under_speech_with_no_gap_through_g711(sounds, name):
    loop = heard(sounds, name)
    levels = frame_decibels(np.tile(loop, 2), 80)
    assert decibels(loop) == pytest.approx(-30, abs=0.3)
    assert -45 < levels.min() < levels.max() < -20


def test_the_pieces_differ_and_every_bar_is_full(sounds):
    spectra = [np.abs(np.fft.rfft(heard(sounds, name)[:200_000].reshape(-1, 2000))).ravel() for name in MUSIC]
    assert all(np.corrcoef(*pair)[0, 1] < 0.5 for pair in itertools.combinations(spectra, 2))
    for piece in PIECES:
        bars = piece.score.strip().splitlines()
        assert {sum(map(float, re.findall(r":([\d.]+)", bar))) for bar in bars} == {piece.beats}


def test_synthesis_repeats_exactly(sounds):
    assert to_pcm(keyboard.typing()) == sounds.pcm("typing")
    assert to_pcm(pieces.WALTZ.render()) == sounds.pcm("elevator_2")


def test_the_preview_has_the_levels_of_a_real_g711_decoder():
    decoded = av.CodecContext.create("pcm_mulaw", "r")
    decoded.sample_rate, decoded.layout = 8000, "mono"
    levels = decoded.decode(av.Packet(bytes(range(256))))[0].to_ndarray()[0]
    every = np.arange(-32768, 32768).astype(np.int16).tobytes()
    assert set(np.frombuffer(through_g711(every), np.int16)) == set(levels)
    assert through_g711(levels.tobytes()) == levels.tobytes()


@pytest.mark.parametrize(
    ("form", "codec", "rate", "channels", "cover"),
    [
        ("wav", "pcm_u8", 11025, 1, False),
        ("wav", "pcm_mulaw", 8000, 1, False),
        ("wav", "pcm_s24le", 96000, 6, False),
        ("wav", "pcm_f32le", 192000, 8, False),
        ("aiff", "pcm_s16be", 44100, 2, False),
        ("mp3", "libmp3lame", 44100, 2, True),
        ("flac", "flac", 22050, 2, True),
        ("ogg", "vorbis", 44100, 2, False),
        ("ogg", "libopus", 48000, 1, False),
        ("mp4", "aac", 44100, 2, True),
        ("ipod", "alac", 32000, 1, False),
    ],
)
def test_any_format_becomes_the_same_loop(sounds, form, codec, rate, channels, cover):
    source = np.pad(tone(1, rate), rate // 4)
    loop = added(sounds, saved(*[source] * channels, rate=rate, form=form, codec=codec, cover=cover))
    assert len(loop) / 8000 == pytest.approx(1, abs=0.1)
    assert decibels(loop) == pytest.approx(-30, abs=0.1)
    assert share(loop, 510, 535) > -0.5
    assert click(loop) < -80


@pytest.mark.parametrize(
    "channels",
    [
        (tone(), -tone()),
        (0 * tone(), tone()),
        (tone(level=0.002),),
        (tone(level=0.1) + 0.5,),
        (tone() / 2 + tone(hertz=7000) / 2,),
    ],
    ids=["out of phase", "one side", "faint", "offset", "would alias"],
)
def test_an_awkward_recording_keeps_its_sound(sounds, channels):
    loop = added(sounds, saved(*channels))
    assert decibels(loop) == pytest.approx(-30, abs=0.1)
    assert share(loop, 510, 535) > -0.1


def test_a_long_song_is_cut_to_a_minute_and_stored_as_it_will_be_played(sounds):
    song = np.resize(heard(sounds, "elevator_3"), 240 * 8000) * np.float32(8)
    content = saved(song, rate=8000)
    loop = added(sounds, content)
    assert len(loop) == 60 * 8000
    assert click(loop) < -80
    assert sounds.pcm("own") == to_pcm(uploads.make_loop(io.BytesIO(content)))


def test_mp3_files_joined_end_to_end_with_stray_tags_are_read(sounds):
    first = saved(tone(), tone(), form="mp3", codec="libmp3lame")
    second = saved(tone(rate=22050), rate=22050, form="mp3", codec="libmp3lame")
    assert len(added(sounds, first + second + b"TAG" + bytes(125))) / 8000 == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Dear all, here is the music." * 40, "is not a sound file"),
        (saved(tone())[:30], "is damaged"),
        (saved(tone())[:200], "under 0.5 seconds"),
        (saved(0 * tone()), "is silent"),
        (saved(np.full(9000, np.nan, np.float32), codec="pcm_f32le"), "is silent"),
        (saved(tone(hertz=50)), "too low or too high"),
        (bytes(2**20 + 1), "is over 1 MB"),
    ],
    ids=range(8),
)
def test_a_bad_upload_is_refused_and_the_old_sound_stays(sounds, tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(uploads, "MOST_BYTES", 2**20)
    old = added(sounds, saved(tone()))
    with pytest.raises(Problem, match=cause):
        added(sounds, content)
    assert Sounds(tmp_path).pcm("own") == to_pcm(old)
    assert [path.name for path in (tmp_path / "sounds").iterdir()] == ["own.wav"]


@pytest.mark.parametrize(
    "playlist", ["ffconcat version 1.0\nfile {}", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}"]
)
def test_a_playlist_is_not_followed(sounds, tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(saved(tone()))
    with pytest.raises(Problem, match="is not a sound file"):
        added(sounds, playlist.format("other.wav").encode())


WHOLE = [
    saved(tone(1, 8000), rate=8000, form=form, codec=codec)
    for form, codec in [
        ("wav", "pcm_s16le"),
        ("mp3", "libmp3lame"),
        ("flac", "flac"),
        ("ipod", "aac"),
        ("ogg", "libopus"),
    ]
]


@settings(max_examples=150)
@given(
    st.sampled_from(range(len(WHOLE))),
    st.dictionaries(st.integers(-700, 120), st.integers(0, 255), max_size=6),
    st.floats(0, 1.5),
)
def test_a_damaged_file_gives_a_loop_or_a_message(which, changes, kept):
    content = bytearray(WHOLE[which])
    for place, value in changes.items():
        content[place] = value
    try:
        loop = uploads.make_loop(io.BytesIO(content[: round(kept * len(content))]))
    except Problem as problem:
        assert "; " in str(problem)
    else:
        assert -33 < decibels(loop) < -29


def test_names_stay_in_the_folder_and_off_the_built_ins(sounds, tmp_path):
    content = saved(tone())
    names = ("../../Lobby Music.MP3", "대기 음악", "x" * 300)
    assert [sounds.add(name, io.BytesIO(content)) for name in names] == ["lobby_music", "대기_음악", "x" * 40]
    for name in ("Typing.wav", "none", "..", ""):
        with pytest.raises(Problem, match=r"built-in|needs a name"):
            sounds.add(name, io.BytesIO(content))
    for name in ("typing", "../sounds/lobby_music"):
        with pytest.raises(Problem, match=r"built in|no sound"):
            sounds.remove(name)
    assert sounds.pcm("lobby_music")
    sounds.remove("lobby_music")
    assert sounds.pcm("lobby_music") == b""
    assert len(list(tmp_path.rglob("*.wav"))) == 2
    with pytest.raises(Problem, match="wardphone init"):
        Sounds(DEMO_SITE).add("own", io.BytesIO(content))


def test_a_dropped_file_is_a_sound_and_check_names_a_broken_one(tmp_path):
    site = copy_demo(tmp_path)
    (folder := site / "sounds").mkdir()
    (folder / "Our Song.MP3").write_bytes(saved(tone(), form="mp3", codec="libmp3lame"))
    for litter in ("._Our Song.MP3", "Thumbs.db", "licence.txt"):
        (folder / litter).write_text("x")
    edit(site / "flows" / "hold.yaml", "tool_call_sound: elevator_1", "toolCallSound: our_song")
    assert load_site(site).flows["hold"].steps[0].tool_call_sound == "our_song"
    assert decibels(from_pcm(Sounds(site).pcm("our_song"))) == pytest.approx(-30, abs=0.1)

    for name in ("broken.ogg", "typing.wav", "our_song.wav"):
        (folder / name).write_text("x")
    with pytest.raises(Problem) as raised:
        load_site(site)
    for fault in ("broken.ogg: this file is damaged", "typing.wav: this name", "is also the sound our_song"):
        assert fault in str(raised.value)
    assert Sounds(site).pcm("broken") == b""


def test_the_command_adds_saves_and_removes_but_keeps_a_sound_in_use(tmp_path):
    site, app, file = copy_demo(tmp_path), typer.Typer(), tmp_path / "song.wav"
    app.command()(command.run)
    file.write_bytes(saved(tone()))

    def sound(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "--site", str(site)])
        return str(result.exception or result.output)

    assert "tool_call_sound: lobby" in sound("add", "Lobby", file)
    assert "File exists" in sound("save", "lobby", file)
    sound("save", "lobby", tmp_path / "heard.wav")
    assert (tmp_path / "heard.wav").read_bytes() == Sounds(site).wav("lobby")
    edit(site / "flows" / "hold.yaml", "elevator_1", "lobby")
    assert "files use lobby" in sound("remove", "lobby")
    edit(site / "flows" / "hold.yaml", "lobby", "none")
    sound("remove", "lobby")
    assert sound().split() == ["none", *BUILT_IN]
