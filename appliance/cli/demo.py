from appliance.cli.options import Config

NUMBER = "demo"


def run(config: Config = None) -> None:
    """Start the appliance, and book an appointment in one spoken call over SIP."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from rich.progress import Progress

    from appliance.errors import Problem
    from appliance.installing import console, install, is_installed
    from appliance.lab.caller import Caller
    from appliance.lab.clips import spoken
    from appliance.lab.demonstration import bookings, converse, transcript
    from appliance.lab.experiment import caller_voice
    from appliance.lab.running import running
    from appliance.lab.scenarios import scripts
    from appliance.site.settings import DEMO_SITE, load_settings

    settings = load_settings(config, demo=True, site=DEMO_SITE)
    if not is_installed(settings):
        install(settings)
    voice = caller_voice(settings)
    clips = [spoken(voice, line) for line in scripts("en")["booking"]]
    console.print("Starting the appliance. The hospital and its patients are fictional.")
    with TemporaryDirectory() as folder, running(Path(folder), settings) as appliance:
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
