"""Which models the settings choose for each language, and the recordings that stand in for a voice."""

import asyncio
import csv
import io
import shutil
import subprocess
import sys
import wave
from datetime import datetime

import numpy as np
import pytest
from pydantic import ValidationError

from appliance.calls.phrasebook import Phrasebook
from appliance.calls.recorded import code_of, read_recordings
from appliance.calls.understanding import understand
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.understanding import Understander
from appliance.doctor import speech
from appliance.doctor.subject import Subject
from appliance.errors import Problem
from appliance.inference import loading
from appliance.inference.jobs import Job, Priority, Transcribe
from appliance.inference.process import duties
from appliance.languages import load_language
from appliance.site.loading import load_site
from appliance.site.sections.models import Models
from appliance.site.settings import DEMO_SITE
from models.audio import Audio, decibels, from_pcm, to_pcm
from models.stt import Bias
from models.tts import Speech

PROMPTS = "import typer; from appliance.cli import prompts; typer.run(prompts.run)"


def using(settings, **models):
    return settings.model_copy(update={"models": Models(**models)})


@pytest.fixture
def bare(settings, tmp_path):
    """With an empty cache, and a copy of the demo's files."""
    site = shutil.copytree(DEMO_SITE, tmp_path / "site")
    return settings.model_copy(update={"cache_dir": tmp_path / "cache", "site": site})


def record(path, seconds=1.0, level=0.02):
    """A tone between half seconds of a quiet room, as a studio would save it."""
    tone = level * np.sin(np.arange(int(44100 * seconds)) * 0.1)
    sound = np.pad(tone, 22050)
    sound += np.random.default_rng(0).normal(0, level / 300, len(sound))
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, 44100, 0, "NONE", ""))
        file.writeframes(to_pcm(np.repeat(sound, 2)))


def test_a_folder_is_for_every_language_or_for_one(bare, tmp_path):
    chosen = using(bare, stt=tmp_path, llm={"ko": tmp_path})
    english, korean = (loading.model_store(chosen, code) for code in ("en", "ko"))
    assert english.folder("stt") == korean.folder("stt") == korean.folder("llm") == tmp_path
    assert "llm" in english.wanted()
    with pytest.raises(ValidationError, match="no language 'kr'; use one of: en, ko"):
        Models(tts={"kr": tmp_path})


def test_cuda_brings_the_gpu_profile_whose_languages_share_a_recogniser(bare):
    english, korean = (loading.model_store(using(bare, device="CUDA"), code) for code in ("en", "ko"))
    assert english.place("stt") == korean.place("stt") != loading.model_store(bare, "ko").place("stt")
    assert korean.has("llm")
    (finding,) = speech.device(Subject(bare))
    assert "on the CPU" in finding.text


def test_korean_is_understood_with_nothing_downloaded(bare):
    korean = load_language("ko")
    understander, llm = Understander(korean, load_site(DEMO_SITE).vocabulary), loading.load_llm(bare, korean)
    given = "어깨가 며칠째 좀 이상한 것 같아서요", Expectation("open"), datetime(2027, 1, 4)

    async def ask(question):
        return llm.answer(question)

    rules, both = understander.read(*given), asyncio.run(understand(understander, *given, ask))
    assert (rules.settled, both.settled, both.intent) == (False, True, rules.intent)
    assert not bare.cache_dir.exists()


def test_only_a_language_with_no_voice_is_warned_of(bare, tmp_path):
    (warning,) = loading.unfit_voices(bare, ["en", "ko"])
    assert "not fit for patients; set models.tts.ko" in warning
    assert not loading.unfit_voices(using(bare, tts={"ko": tmp_path}), ["en", "ko"])


@pytest.mark.slow
def test_an_english_voice_is_not_let_speak_korean(installed):
    english = using(installed, tts=loading.model_store(installed).folder("tts"))
    with pytest.raises(Problem, match=r"speaks en and not ko; name it as models\.tts\.en"):
        loading.load_voice(english, "ko")


def test_a_recording_stands_in_for_the_voice_until_it_is_removed(bare):
    line, rendered, book = (
        "무엇을 도와 드릴까요 고객님?",
        Speech(bytes(8), (1, 2, 3, 4)),
        Phrasebook(bare, "ko"),
    )
    book.add(line, rendered)
    record(file := bare.site / f"prompts/ko/{code_of(line).upper()} 인사.WAV")
    book.load([line])
    heard = book.get(line)
    assert heard.word_ends == pytest.approx((2000, 4000, 6000, 8000), abs=100)
    assert decibels(from_pcm(heard.pcm)) == pytest.approx(-20, abs=1)
    assert book.get(line.replace("?", ".")) is None
    file.unlink()
    assert not book.load([line])
    assert book.get(line) == rendered


def test_a_phrase_with_no_sound_is_not_kept(bare):
    (book := Phrasebook(bare, "ko")).add("네.", Speech(b"", (0,)))
    assert book.load(["네."]) == ["네."]


def test_each_bad_recording_is_named_and_left_out(tmp_path):
    folder = tmp_path / "prompts/en"
    for name, options in {
        "00000001.wav": {},
        "00000001 take 2.wav": {},
        "00000002.wav": {"level": 0},
        "00000003.wav": {"seconds": 31},
        "hello.wav": {},
    }.items():
        record(folder / name, **options)
    for name in ("00000004.mp3", "lines.csv", ".DS_Store"):
        (folder / name).write_text("no sound")
    (folder / "00000005").mkdir()
    found = read_recordings(tmp_path, "en")
    causes = ("same code", "is silent", "over 30 seconds", "not a sound file", "a directory", "a line's code")
    assert list(found.files) == ["00000001"]
    assert all(cause in fault for cause, fault in zip(causes, found.faults, strict=True))


@pytest.mark.slow
def test_the_listing_names_the_files_that_calls_will_use(bare):
    stale, spoken = bare.site / "prompts/en/0123abcd.wav", "How can I help you?"
    for file in (stale, stale.with_stem(code_of(spoken))):
        record(file)
    done = subprocess.run([sys.executable, "-c", PROMPTS, "--site", bare.site], capture_output=True)
    rows = list(csv.DictReader(io.StringIO(done.stdout.decode("utf-8-sig"))))
    assert [row["said as"] for row in rows if row["recorded"] == "yes"] == [spoken]
    assert all(row["file"] == f"{code_of(row['said as'])}.wav" for row in rows)
    assert f"{stale} is for none of these" in done.stderr.decode()


@pytest.mark.slow
def test_the_recogniser_answers_a_batch_of_calls_each_with_its_own_words(installed, say):
    hear = duties(installed, ["en"])[Transcribe].load()
    texts = ("Where can I park?", "I need to cancel my appointment.")
    works = (Transcribe(Audio(np.pad(say(text).samples, 1600), 8000), Bias(), True, "en") for text in texts)
    first, second = hear([Job(n, f"call {n}", Priority.COMMITTED, work) for n, work in enumerate(works)])
    assert "park" in first
    assert "cancel" in second
