import io
import re
import wave

import numpy as np
import pytest

from appliance.records.tunings import current_tuning, save_tuning
from appliance.site.settings import DEMO_SITE
from appliance.site.tuning import Tuning
from appliance.sounds.library import Sounds


def tune(hertz=660):
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes(
            (8000 * np.sin(2 * np.pi * hertz * np.arange(22050) / 22050)).astype("<i2").tobytes()
        )
    return content.getvalue()


def upload(panel, content, **form):
    return panel.admin.post("/sounds", files={"file": ("Lobby Music.wav", content)}, data=form)


def test_an_upload_is_heard_as_on_the_phone_and_leaves_the_packaged_demo_alone(panel):
    assert upload(panel, tune()).status_code == 303
    assert panel.settings.site_folder == panel.settings.state_dir / "site"
    assert not (DEMO_SITE / "sounds").exists()
    with wave.open(io.BytesIO(panel.admin.get("/sounds/lobby_music.wav").content)) as file:
        assert (file.getframerate(), file.getnchannels()) == (8000, 1)
        samples = np.frombuffer(file.readframes(8000), "<i2")
    assert np.abs(np.fft.rfft(samples, 8000)).argmax() == pytest.approx(660, abs=3)

    assert "already" in upload(panel, tune(880)).text
    assert upload(panel, tune(880), replace="true").status_code == 303
    assert panel.admin.get("/sounds/absent.wav").status_code == 404
    for content, cause in [(b"", "is empty"), (b"not a sound" * 50, "use a WAV"), (tune(0), "is silent")]:
        refused = upload(panel, content, name="broken")
        assert (refused.status_code, cause in refused.text) == (400, True)
    assert list(Sounds(panel.settings.site_folder).uploads()) == ["lobby_music"]


def test_choices_are_versioned_and_keep_a_sound_from_being_removed(panel):
    def assign(version, choices):
        return panel.admin.post("/sounds/assign", data={"version": version, **choices})

    def remove():
        return panel.admin.post("/sounds/remove", data={"name": "lobby_music"})

    upload(panel, tune())
    before = Tuning.model_validate({"steps": {"book.book": {"turns": {"max_delay": 2}}}})
    save_tuning(panel.database, before, 0, "admin", "")
    assert assign(1, {"tools:book": "typing", "steps:book.book": "lobby_music"}).status_code == 303
    version, tuning = current_tuning(panel.database)
    assert [tuning.sound(step, None, "book", None) for step in ("book.book", "other")] == [
        "lobby_music",
        "typing",
    ]
    assert "in use for book.book" in remove().text
    assert "the latest is version 2" in assign(1, {"tools:book": "none"}).text
    assert "no sound absent" in assign(version, {"tools:book": "absent"}).text

    assign(version, {"tools:book": "", "steps:book.book": ""})
    assert current_tuning(panel.database) == (3, before)
    assert remove().status_code == 303
    assert Sounds(panel.settings.site_folder).uploads() == {}
    assert {"sound.upload", "sound.assign", "sound.remove"} <= {action for _, action, _ in panel.audited()}


def test_a_step_that_converses_can_be_given_a_sound(panel):
    (step,) = re.findall(r'name="steps:(converse\.\w+)"', panel.admin.get("/sounds").text)
    panel.admin.post("/sounds/assign", data={"version": 0, f"steps:{step}": "elevator_3"})
    assert current_tuning(panel.database)[1].sound(step, "typing", "converse", None) == "elevator_3"
    assert panel.admin.get("/api/settings").json()["steps"][step] == {"tool_call_sound": "elevator_3"}


@pytest.mark.slow
def test_a_sound_is_uploaded_played_and_assigned_in_a_browser(panel, page):
    page.goto("/sounds")
    page.get_by_label("Sound file").set_input_files(
        {"name": "Lobby.wav", "mimeType": "audio/wav", "buffer": tune()}
    )
    page.get_by_role("button", name="Upload").click()
    assert "lobby is ready" in page.get_by_role("status").inner_text()
    seconds = page.get_by_label("Listen to lobby").evaluate(
        "async sound => (await sound.play(), sound.duration)"
    )
    assert seconds == pytest.approx(1, abs=0.1)
    page.get_by_label("Looking for free times").select_option("lobby")
    page.get_by_role("button", name="Save the choices").click()
    page.get_by_text("Used for find_openings").wait_for()
    assert current_tuning(panel.database)[1].sound("", None, "find_openings", None) == "lobby"
