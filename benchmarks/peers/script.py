"""What every peer says. It is rendered ahead, so the peers' language model and voice take no time."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import yaml

import appliance
from models.audio import TELEPHONE_RATE
from models.tts import Voice

DEMO = Path(appliance.__file__).parent / "demo"
BETWEEN_SENTENCES = 0.28  # seconds


@dataclass(frozen=True)
class Line:
    text: str
    pcm: bytes  # 8 kHz


@dataclass(frozen=True)
class Script:
    opening: Line
    answer: Line  # to every turn


def render(folder: Path, voice_folder: Path) -> None:
    missing = {part for parts in _wording().values() for part in parts if not _file(folder, part).exists()}
    if not missing:
        return
    folder.mkdir(parents=True, exist_ok=True)
    voice, pause = Voice(voice_folder), bytes(2 * round(BETWEEN_SENTENCES * TELEPHONE_RATE))
    for sentences in missing:
        _file(folder, sentences).write_bytes(pause.join(voice.say(sentence).pcm for sentence in sentences))


def load(folder: Path) -> dict[str, Script]:
    """By the number dialled."""
    return {
        dialled: Script(*(Line(" ".join(part), _file(folder, part).read_bytes()) for part in parts))
        for dialled, parts in _wording().items()
    }


def _wording() -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
    site, flow = (yaml.safe_load((DEMO / name).read_text()) for name in ("site.yaml", "flows/visiting.yaml"))
    facts = {"hospital": site["name"], "emergency_number": " ".join(str(site["emergency_number"]))}
    notice = tuple(sentence.format(**facts) for sentence in flow["steps"][0]["say"])
    desk = ("Hello.", "How can I help you?"), ("What is the patient's date of birth?",)
    return {"main": desk, "appointments": desk, "visiting": (notice, ("What would you like to know?",))}


def _file(folder: Path, sentences: tuple[str, ...]) -> Path:
    return folder / f"{hashlib.sha256(repr(sentences).encode()).hexdigest()[:16]}.pcm"
