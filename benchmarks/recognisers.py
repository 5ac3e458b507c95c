"""How a Whisper fares behind our guards: words made of noise, short words heard, and what a batch saves.

python -m benchmarks.recognisers RECORDINGS [--language ko] [--every 3]

It loads what the settings choose, as in WARDPHONE_MODELS__STT=FOLDER or WARDPHONE_MODELS__DEVICE=cuda.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import median

import numpy as np

from appliance.calls.tape import AFTER, BEFORE
from appliance.inference.loading import load_recogniser
from appliance.lab.scenarios import from_recordings
from appliance.languages import load_language
from appliance.site.settings import load_settings
from models.audio import TELEPHONE_RATE, Audio, read_audio
from models.stt import Bias, Transcribe

BATCH, ROUNDS = 8, 3


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def noise_cuts(folder):
    """Up to 2 s of each, with the recording's own sound in the margins, as on a line."""
    for row in map(json.loads, (folder / "manifest.jsonl").read_text().splitlines()):
        if spans := row["segments"]:
            start = spans[0][0]
            end = min(max(last for first, last in spans if first < start + 2), start + 2)
            yield read_audio(folder / row["file"]).between(start - BEFORE, end + AFTER)


def main(arguments):
    language, scenarios = load_language(arguments.language), list(from_recordings(arguments.data))
    whisper, words = load_recogniser(load_settings(), language), language.listening
    bias = Bias(short_words=words.short_words + words.agreeing_words, phantoms=words.phantoms)

    def clips(group):
        for clip in (scenario.clip for scenario in scenarios if scenario.group == group):
            audio = Audio(np.pad(clip.samples, TELEPHONE_RATE), TELEPHONE_RATE)
            heard = audio.between(1 + clip.phrases[0][0] - BEFORE, 1 + clip.phrases[-1][1] + AFTER)
            yield Transcribe(heard, bias, False, language.code)

    def texts(chosen):
        return [whisper.transcribe_all([clip])[0] for clip in chosen]

    cuts = list(noise_cuts(arguments.data / "esc10_noise"))[:: arguments.every]
    noises = texts(Transcribe(audio, bias, False, language.code) for audio in cuts)
    print(f"Words made of noise: {sum(map(bool, noises))} of {len(noises)}", flush=True)
    if language.code == "en":
        said = texts(list(clips('real "yes"'))[:: arguments.every])
        print(
            f'"Yes" heard: {sum(text.lower().startswith("ye") for text in said)} of {len(said)}', flush=True
        )
    if arguments.batch:
        turns = [clip for clip in clips("real turn") if clip.audio.seconds < 8][:BATCH]
        rounds = [
            (seconds(lambda: texts(turns)), seconds(lambda: whisper.transcribe_all(turns)))
            for _ in range(ROUNDS)
        ]
        alone, together = map(median, zip(*rounds, strict=True))
        print(f"{BATCH} turns, median of {ROUNDS}: {alone:.2f} s one by one, {together:.2f} s as a batch")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth recording")
    parser.add_argument("--batch", action="store_true", help="also time a batch")
    main(parser.parse_args())
