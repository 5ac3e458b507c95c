"""CUDA, against a fake driver and fake libraries: these show what is asked of them, and no more."""

import ctypes
from types import SimpleNamespace

import ctranslate2
import faster_whisper
import llama_cpp
import pytest

from models import ModelError, device
from models.llm import Classifier
from models.stt import Whisper
from models.talker import Talker


@pytest.fixture
def fake_cuda(monkeypatch):
    """Everything is there, until a test takes a part away."""
    cuda = SimpleNamespace(libraries={device.DRIVER, device.CUBLAS}, status=0, count=1, built=True)
    cuda.types, real = {"float16"}, ctypes.CDLL

    def name(buffer, *_):
        buffer.value = b"Fake GPU"
        return 0

    def library(file, *arguments, **options):
        if file not in (device.DRIVER, device.CUBLAS):
            return real(file, *arguments, **options)
        if file not in cuda.libraries:
            raise OSError(file)
        return SimpleNamespace(cuInit=lambda _: cuda.status, cuDeviceGet=lambda *_: 0, cuDeviceGetName=name)

    monkeypatch.setattr(ctypes, "CDLL", library)
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: cuda.count)
    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda _: cuda.types)
    monkeypatch.setattr(llama_cpp, "llama_supports_gpu_offload", lambda: cuda.built)
    return cuda


@pytest.fixture
def load(tmp_path):
    for name in ("tokenizer.json", "model.gguf"):
        (tmp_path / name).touch()
    return {
        "whisper": lambda: Whisper(tmp_path, "en", 1, "cuda"),
        "llm": lambda: Classifier(tmp_path, tmp_path, 1, "cuda"),
        "talker": lambda: Talker(tmp_path, tmp_path, 1, "cuda"),
    }


@pytest.mark.parametrize(
    ("model", "lack", "cause"),
    [
        ("whisper", {"libraries": set()}, "driver is not installed"),
        ("llm", {"libraries": set()}, "driver is not installed"),
        ("whisper", {"status": 100}, "sees no GPU"),
        ("whisper", {"status": 803}, "CUDA error 803"),
        ("whisper", {"count": 0}, "CTranslate2 finds no GPU"),
        ("whisper", {"types": {"float32"}}, "Fake GPU has no fast float16"),
        ("whisper", {"libraries": {device.DRIVER}}, "cuBLAS 12 is not installed"),
        ("llm", {"built": False}, "built without CUDA"),
        ("talker", {"built": False}, "built without CUDA"),
    ],
)
def test_each_missing_part_is_one_line_and_never_the_cpu(fake_cuda, load, model, lack, cause):
    vars(fake_cuda).update(lack)
    with pytest.raises(ModelError, match=rf'^models.device is "cuda", but .*{cause}.*, or set it to "cpu".$'):
        load[model]()


def test_both_libraries_are_given_the_gpu(fake_cuda, load, monkeypatch):
    asked = {}

    def full(*_, **options):
        asked.update(options)
        raise ValueError("out of memory")

    monkeypatch.setattr(faster_whisper, "WhisperModel", full)
    monkeypatch.setattr(llama_cpp, "Llama", full)
    for model in load.values():
        with pytest.raises(ModelError, match="memory"):
            model()
    assert (asked["device"], asked["compute_type"], asked["n_gpu_layers"]) == ("cuda", "float16", -1)
