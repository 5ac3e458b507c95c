"""`wardphone understand`: what a call would make of each utterance."""

import json
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, get_args
from zoneinfo import ZoneInfo

import typer

from appliance.cli import options
from appliance.cli.site_options import read_moment
from appliance.dialogue.meaning import Expectation, Kind, Meaning
from appliance.errors import Problem
from appliance.turns.evidence import Completeness
from models import ModelError

KINDS = [kind for kind in get_args(Kind) if kind != "choice"]


def run(
    expect: Annotated[str, typer.Option(metavar="KIND", help=f"The expected answer: {', '.join(KINDS)}.")],
    language: options.Language = None,
    now: options.Now = None,
    length: Annotated[
        list[int] | None, typer.Option(min=1, help="For digits, a count that makes a whole answer.")
    ] = None,
    site: Annotated[Path | None, typer.Option(help="A site's folder. By default, the demo hospital.")] = None,
    config: options.Config = None,
) -> None:
    """Show what a call would make of an utterance. Reads JSON Lines with `text` or `audio`, and `now`."""
    import asyncio
    from functools import cache

    from appliance.calls.understanding import understand
    from appliance.dialogue.understanding import Understander
    from appliance.inference import loading
    from appliance.languages import load_language
    from appliance.site.loading import load_site
    from appliance.site.settings import load_settings
    from models.audio import read_audio
    from models.llm import Answer, Question

    if expect not in KINDS:
        raise Problem(f"--expect cannot be {expect!r}; use one of: {', '.join(KINDS)}.")
    settings = load_settings(config, demo=config is None, site=site, demo_language=language)
    hospital = load_site(settings.site_folder)
    hospital = hospital.speaking(language) if language in hospital.languages else hospital
    understander = Understander(load_language(language or hospital.language), hospital.vocabulary)
    expectation = Expectation(expect, tuple(length or ()))  # type: ignore[arg-type]
    default_now = _local(datetime.now(hospital.zone).isoformat() if now is None else now, hospital.zone)
    llm = cache(lambda: loading.load_llm(settings, understander.language))
    recogniser = cache(lambda: loading.load_recogniser(settings, understander.language))

    async def ask(question: Question) -> Answer:
        answer = llm().answer(question)
        assert answer, "nothing aborts it"
        return answer

    def answer_line(line: bytes) -> dict[str, Any]:
        request = _parse(line)
        moment = _local(request["now"], hospital.zone) if "now" in request else default_now
        if "text" in request:
            text = request["text"]
        else:
            try:
                audio = read_audio(Path(request["audio"]))
            except (ModelError, ValueError) as error:  # unlike a missing model, this spoils one line only
                raise Problem(str(error)) from None
            text = loading.hear(recogniser(), understander, audio, expectation)
        text = understander.language.mask(text)
        if not loading.has_llm(settings, understander.language):
            return _report(understander.read(text, expectation, moment), expectation)
        return _report(asyncio.run(understand(understander, text, expectation, moment, ask)), expectation)

    if not _answer_each_line(answer_line):
        raise typer.Exit(1)


def _answer_each_line(answer: Callable[[bytes], dict[str, Any]]) -> bool:
    """One line out for each line in, so that a bad line shifts nothing. Blank lines are passed over."""
    clean = True
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            report = answer(line)
        except Problem as error:
            print(f"Line {number}: {error}", file=sys.stderr)
            report = {"text": None, "intent": None, "value": None, "complete": False, "error": str(error)}
            clean = False
        written = json.dumps(report, ensure_ascii=False) + "\n"
        sys.stdout.buffer.write(written.encode(errors="backslashreplace"))
        sys.stdout.flush()
    return clean


def _parse(line: bytes) -> dict[str, str]:
    cure = 'write one object a line, such as {"text": "yes"} or {"audio": "yes.wav"}.'
    try:
        request = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise Problem(f"This is not JSON in UTF-8; {cure}") from None
    fields = request if isinstance(request, dict) else {}
    given = {name: fields[name] for name in ("text", "audio", "now") if fields.get(name) is not None}
    if ("text" in given) == ("audio" in given):
        raise Problem(f"Either text or audio is needed, and not both; {cure}")
    for name, value in given.items():
        if not isinstance(value, str):
            raise Problem(f"{name} is not a string; put it in double quotes.")
    return given


def _local(written: str, zone: ZoneInfo) -> datetime:
    moment = read_moment(written, "now")
    return moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment


def _report(meaning: Meaning, expectation: Expectation) -> dict[str, Any]:
    dates = [day.isoformat() for day in meaning.birth_dates]
    when = meaning.when
    values: dict[str, Any] = {
        "yes_no": meaning.yes,
        "digits": meaning.digits,
        "birth_date": dates[0] if len(dates) == 1 else None,
        "when": when and {"start": when.start.isoformat(), "end": when.end.isoformat()},
        "name": meaning.name,
        "department": meaning.entries[0] if len(meaning.entries) == 1 else None,
        "topic": meaning.topic,
        "relation": meaning.relation,
        "caller_name": meaning.caller_name,
    }
    values["open"] = {kind: value for kind, value in values.items() if value is not None} or None
    report = {
        "text": meaning.text,
        "intent": meaning.intent,
        "value": values[expectation.kind],
        "complete": meaning.completeness in (Completeness.WHOLE, Completeness.FINISHED),
        "confident": meaning.confident,
        "completeness": meaning.completeness,
        "cue": meaning.cue,
    }
    readings = dates if len(dates) > 1 else meaning.entries[1:] and meaning.entries
    report |= {"language": meaning.language} if meaning.language else {}
    return report | ({"readings": readings} if readings else {})
