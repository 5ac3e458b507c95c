"""Korean through the real code: espeak-ng, and the smallest multilingual Whisper."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from appliance.languages import language_codes
from models import ModelError
from models.audio import Audio, decibels, from_pcm
from models.catalogue import WHISPER_SMALL, Profile, models_for
from models.espeak import Espeak
from models.fetch import fetch
from models.store import ModelStore
from models.stt import Bias, Transcribe, Whisper
from models.tts import NoSound, audible

TINY = replace(
    WHISPER_SMALL,
    name="whisper-tiny-int8",
    source="openai/whisper-tiny",
    revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    files={
        "model.safetensors": "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        "config.json": "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
        "generation_config.json": "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
        "tokenizer.json": WHISPER_SMALL.files["tokenizer.json"],
    },
)


@pytest.fixture(scope="module")
def multilingual(installed, require):
    store = ModelStore(installed.cache_dir / "tests", {})
    store.chosen["stt"] = TINY
    try:
        if "stt" in store.wanted():
            fetch(store, "stt", lambda _: None)
    except ModelError as error:
        require(False, str(error))
    return Whisper(store.folder("stt"), "ko", 2)


@pytest.mark.parametrize("profile", get_args(Profile))
def test_every_language_has_a_recogniser_that_knows_it_and_no_model_is_non_commercial(profile):
    for code in language_codes():
        chosen = models_for(code, profile)
        assert code == "en" or ".en" not in chosen["stt"].name
        assert all(model.licence.startswith(("MIT", "Apache", "BSD")) for model in chosen.values())


def test_espeak_places_each_word_by_its_sound():
    text = "네 안녕하십니까 예약 담당입니다"
    speech = Espeak("ko").say(text)
    lengths = np.diff([0, *speech.word_ends])
    assert len(lengths) == 4
    assert lengths[0] < lengths[1] > lengths[2] < lengths[3]
    assert speech.word_ends[-1] == len(speech.pcm) // 2
    assert decibels(from_pcm(speech.pcm)) == pytest.approx(-21, abs=3)
    assert len(Espeak("ko").say(text, pace=0.8).pcm) > 1.1 * len(speech.pcm)


def test_espeak_gives_an_end_for_every_word_of_any_text():
    voice, chance = Espeak("ko"), np.random.default_rng(0)
    words = ["예약", "2시", "-", "Dr.", "😀", "<b>", "[[a]]", "...", "010-1234", "a\0b", "네?"]
    for _ in range(25):
        said = [*chance.choice(words, chance.integers(6)), "네"]
        ends = voice.say(" ".join(said)).word_ends
        assert (len(ends), list(ends)) == (len(said), sorted(ends))


def test_no_sound_is_an_error():
    for samples in ([], [0.0] * 800, [np.nan] * 800):
        with pytest.raises(NoSound):
            audible(Audio(np.array(samples, np.float32), 8000))
    with pytest.raises(NoSound):
        Espeak("ko").say("")
    with pytest.raises(ModelError, match=r"does not speak zzz; set models\.tts\.zzz"):
        Espeak("zzz")


@pytest.mark.slow
def test_one_batch_holds_two_languages_and_noise(multilingual, say):
    english = Audio(np.pad(say("What are the visiting hours?").samples, 1600), 8000)
    hiss = Audio(np.random.default_rng(0).normal(0, 0.02, 8000).astype(np.float32), 8000)
    korean = Audio(np.pad(from_pcm(Espeak("ko").say("안녕하세요. 예약하고 싶어요.").pcm), 1600), 8000)
    clips = [(english, True, "en"), (hiss, False, "ko"), (korean, True, "ko")]
    heard = multilingual.transcribe_all([Transcribe(audio, Bias(), *rest) for audio, *rest in clips])
    assert "visiting hours" in heard[0].lower()
    assert heard[1] == ""
    assert any("가" <= letter <= "힣" for letter in heard[2])  # no Whisper gets espeak-ng's words right
