from appliance.cli.options import Config, DemoLanguage

NUMBER = "demo"


def run(language: DemoLanguage = None, config: Config = None) -> None:
    """Start the appliance, and book an appointment in one spoken call over SIP."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from rich.progress import Progress

    from appliance.errors import Problem
    from appliance.inference.loading import THREADS, model_store, unfit_voices
    from appliance.installing import console, install, is_installed
    from appliance.lab.caller import Caller
    from appliance.lab.clips import spoken
    from appliance.lab.demonstration import bookings, converse, transcript
    from appliance.lab.experiment import caller_voice
    from appliance.lab.running import running
    from appliance.lab.scenarios import scripts
    from appliance.languages import STOCK_LANGUAGE
    from appliance.site.settings import DEMO_SITE, load_settings
    from models.tts import Voice

    settings = load_settings(config, demo=True, site=DEMO_SITE, demo_language=language)
    code = settings.demo_language or STOCK_LANGUAGE
    if unfit := unfit_voices(settings, [code]):
        raise Problem(
            f"No spoken call was made, since it needs a voice that can be understood. {unfit[0]} "
            f"To hold the same call by keyboard, run `wardphone chat --demo --language {code}`."
        )
    if not is_installed(settings):
        install(settings)
    if settings.demo_language:  # only the stock language has a second voice for the caller
        voice = Voice(model_store(settings, code).folder("tts"), THREADS, steady=True)
    else:
        voice = caller_voice(settings)
    clips = [spoken(voice, line) for line in scripts(code)["booking"]]
    console.print("Starting the appliance. The hospital and its patients are fictional.")
    with (
        TemporaryDirectory() as folder,
        running(Path(folder), settings, f'demo_language = "{code}"') as appliance,
    ):
        console.print(f"Ready after {appliance.ready_after:.1f} s. The call takes about a minute.")
        before = bookings(appliance.settings)
        with Progress(console=console, transient=True) as progress:
            task = progress.add_task("On the call", total=len(clips))
            with Caller(appliance.address, "main", number=NUMBER) as caller:
                timings = converse(caller, clips, lambda: progress.advance(task))
        print(transcript(appliance.events(NUMBER), timings))
        booked = [booking for booking in bookings(appliance.settings) if booking not in before]
        if not booked:
            raise Problem(
                f"The call booked nothing; try again on an idle machine. {appliance.log.read_text()}"
            )
    for visit, _, patient, _ in booked:
        print(f"\nIn the diary: {patient}, {visit.department}, {visit.start:%A %Y-%m-%d at %H:%M}.")
