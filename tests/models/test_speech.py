from dataclasses import replace

import numpy as np
import pytest

from appliance.inference.loading import model_store
from models import ModelError
from models.audio import Audio, decibels, from_pcm, read_audio
from models.stt import Bias, Transcribe, Whisper
from models.tts import Voice
from models.turn import TurnModel
from models.vad import Vad

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(installed):
    return model_store(installed)


@pytest.fixture(scope="module")
def whisper(store):
    return Whisper(store.folder("stt"), "en", 2)


def test_the_sample_rate_changes_neither_the_words_nor_the_turn_decision(store, whisper, say):
    model = TurnModel(store.folder("turn"))
    for text in ("I'd like to see a dermatologist on Thursday.", "September fifteenth, nineteen sixty five."):
        narrow = Audio(np.pad(say(text).samples, 1600), 8000)
        versions = [narrow.at_rate(rate) for rate in (8000, 16000, 44100)]
        (heard,) = {whisper.transcribe(audio, Bias()).rstrip(".") for audio in versions}
        assert heard[:8] == text[:8]
        assert len({model.finished(audio) > 0.5 for audio in versions}) == 1


def test_a_batch_gives_each_clip_what_it_would_get_alone(whisper, say):
    def clip(text, **bias):
        return Transcribe(Audio(np.pad(say(text).samples, 1600), 8000), Bias(**bias), False, "en")

    clips = [clip("Where can I park?"), clip("Five two seven six six.", spelled="one, five, oh, four.")]
    clips.insert(1, replace(clips[0], audio=Audio(np.zeros(800, np.float32), 8000)))
    heard = whisper.transcribe_all(clips)
    assert heard == [whisper.transcribe(clip.audio, clip.bias) for clip in clips]
    assert ("park" in heard[0], heard[1], "seven" in heard[2].lower()) == (True, "", True)


def test_an_english_whisper_is_refused_for_another_language(store):
    with pytest.raises(ModelError, match=r"knows only English; set models\.stt\.ko"):
        Whisper(store.folder("stt"), "ko", 1)


def test_silence_and_hiss_give_no_words(whisper):
    hiss = np.random.default_rng(0).normal(0, 0.02, 24000).astype(np.float32)
    assert [whisper.transcribe(Audio(x, 8000), Bias()) for x in (hiss, hiss[:6000], hiss * 0, hiss[:0])] == [
        ""
    ] * 4


def test_a_repeat_is_redone_on_the_full_window_and_kept_if_it_was_said(whisper, say, monkeypatch):
    windows, encode = [], whisper._encode
    monkeypatch.setattr(
        whisper, "_encode", lambda clips, window: windows.append(window) or encode(clips, window)
    )
    text = whisper.transcribe(Audio(say("Good morning. [0.3] Good morning.").samples, 8000), Bias())
    assert text.lower().count("good morning") == 2
    assert windows == [10, 30]


def test_a_birth_date_that_would_be_glued_is_written_out(whisper, recordings):
    rows = (recordings / "an4_numbers/manifest.jsonl").read_text().splitlines()
    file = next(row for row in rows if "five twenty seven sixty six" in row).split('"')[3]
    audio = read_audio(recordings / "an4_numbers" / file)
    assert whisper.transcribe(audio, Bias()) == "52766"
    assert "twenty" in whisper.transcribe(
        audio, replace(Bias(), spelled="one, five, oh, four. nineteen sixty two.")
    )


def test_the_voice_starts_at_once_and_places_every_word(store):
    text = "One of the doctors is in room 42 today."
    speech = Voice(store.folder("tts")).say(text)
    samples = from_pcm(speech.pcm)
    assert decibels(samples[:80]) > -55
    assert decibels(samples) == pytest.approx(-21, abs=2)
    assert len(speech.word_ends) == len(text.split())
    assert list(speech.word_ends) == sorted(speech.word_ends)
    assert speech.word_ends[-1] == pytest.approx(len(samples), abs=400)


def test_the_vad_finds_speech_and_not_hiss(store, say):
    hiss = np.random.default_rng(0).normal(0, 0.02, 8000).astype(np.float32)
    vad = Vad(store.folder("vad"))
    for samples, voiced in ((say("I need an appointment.").samples[:8000], True), (hiss, False)):
        stream = vad.stream()
        assert (np.median([stream.score(frame) for frame in samples.reshape(-1, 160)]) > 0.5) == voiced


@pytest.mark.parametrize("load", [Vad, TurnModel, Voice, lambda folder: Whisper(folder, "en", 1)])
def test_a_folder_of_rubbish_is_one_line(load, tmp_path):
    for name in ("model.onnx", "model.bin", "tokenizer.json"):
        (tmp_path / name).write_text("rubbish")
    with pytest.raises(ModelError, match=r"^\S+ does not hold a usable [^\n]+; replace its files.$"):
        load(tmp_path)
