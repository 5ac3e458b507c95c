"""The files of a new site, in its own language."""

import json
import re
import shutil
from pathlib import Path

import yaml

from appliance.demo import STOCK_FLOWS
from appliance.languages import STOCK_LANGUAGE, folder_of
from appliance.site.phrases import Phrases
from appliance.site.translations import stock_rows

DEMO_ONLY = ("appointments", "converse", "hold", "visiting")


def write_site(folder: Path, language: str, diary: bool) -> None:
    starter = (Path(__file__).parent if language == STOCK_LANGUAGE else folder_of(language)) / "starter"
    phrases = Phrases.from_rows(stock_rows((language,)), language, language)
    (folder / "flows").mkdir(parents=True)
    for file in starter.iterdir():
        shutil.copyfile(file, folder / file.name)
    for flow in STOCK_FLOWS.glob("*.yaml"):
        if flow.stem not in DEMO_ONLY:
            without_demo_departments = re.sub(r"(?m)^ +keys: .*\n", "", flow.read_text("utf-8"))
            (folder / "flows" / flow.name).write_text(_in(phrases, without_demo_departments), "utf-8")
    if diary:
        with (folder / "site.yaml").open("a") as profile:
            profile.write("\nscheduler: embedded\n")


def _in(phrases: Phrases, written: str) -> str:
    """Each sentence is replaced where it stands, so the comments and the layout stay."""
    for event in reversed(list(yaml.parse(written))):
        if isinstance(event, yaml.ScalarEvent) and (text := phrases.say(event.value)) != event.value:
            assert event.start_mark and event.end_mark
            before, after = written[: event.start_mark.index], written[event.end_mark.index :]
            written = before + json.dumps(text, ensure_ascii=False) + after
    return written
