import time
from dataclasses import replace

import numpy as np
import pytest

from appliance.inference.loading import model_store
from models import ModelError, probe
from models.llm import Classifier, Prompt, Question

PROMPT = Prompt(
    "Say what each thing is.",
    shown=(("a cow", "animal"), ("a plum", "fruit"), ("a saw", "tool")),
    taught=tuple(
        (f"a {thing}", kind)
        for kind, things in {
            "animal": "dog horse goat",
            "fruit": "pear mango lemon",
            "tool": "drill spade chisel",
        }.items()
        for thing in things.split()
    ),
    foremost=("animal",),
)


def best(answer):
    return max(answer.chances, key=answer.chances.get)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("prefixes")


@pytest.fixture(scope="module")
def llm(installed, cache):
    return Classifier(model_store(installed).folder("llm"), cache, threads=2)


def test_the_probe_separates_clusters():
    labels = [0, 1, 2] * 10
    centres = np.random.default_rng(0).normal(size=(3, 64))
    states = (centres[labels] + np.random.default_rng(1).normal(scale=0.3, size=(30, 64))).astype(np.float32)
    weights = probe.fit(states, labels, foremost=1)
    chances = np.array([probe.chances(weights, centre, foremost=1) for centre in centres])
    assert chances.diagonal().min() > 0.9
    assert chances.sum(axis=1) == pytest.approx(1)


def test_a_missing_or_damaged_model_names_the_cure(tmp_path, capfd):
    with pytest.raises(ModelError, match=r"0 files like \*\.gguf; it must hold exactly one"):
        Classifier(tmp_path, tmp_path, 1)
    (tmp_path / "model.gguf").write_bytes(b"GGUF and then nonsense")
    with pytest.raises(ModelError, match="damaged; delete it"):
        Classifier(tmp_path, tmp_path, 1)
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_it_labels_things_that_it_was_not_taught(llm):
    things = ("a sheep", "a banana", "a hammer")
    assert [best(llm.answer(Question(PROMPT, thing))) for thing in things] == ["animal", "fruit", "tool"]


@pytest.mark.slow
def test_an_abort_is_prompt_and_leaves_no_trace(llm):
    before = llm.answer(Question(PROMPT, "a sheep"))
    long = Question(PROMPT, "a very large hammer " * 500)
    started = time.monotonic()
    llm.answer(long)
    whole = time.monotonic() - started
    started = time.monotonic()
    assert llm.answer(long, aborted=lambda: time.monotonic() > started + 0.02) is None
    assert time.monotonic() - started < whole / 2
    assert llm.answer(Question(PROMPT, "a sheep")).chances == pytest.approx(before.chances)


@pytest.mark.slow
def test_a_saved_prefix_is_reused_and_a_damaged_one_rebuilt(llm, cache):
    def rebuilt():
        llm.prepare([replace(PROMPT, instructions="Sort these.")])
        steps = []
        llm.prepare([PROMPT], steps.append)
        assert llm.answer(Question(PROMPT, "a sheep")).chances == pytest.approx(before.chances, abs=1e-3)
        return bool(steps)

    before = llm.answer(Question(PROMPT, "a sheep"))
    (path,) = cache.iterdir()
    saved = path.read_bytes()
    assert not rebuilt()
    assert path.read_bytes() == saved, "a question must not reach the disk"
    path.write_bytes(saved[:-9] + b"scribbled")
    assert rebuilt()
