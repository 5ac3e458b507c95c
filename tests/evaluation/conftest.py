import pytest
from typer import Typer
from typer.testing import CliRunner

from appliance.cli import evaluate
from appliance.lab.evaluation import as_text
from appliance.lab.evaluation.case import Case
from appliance.lab.evaluation.plan import Options, Plan
from appliance.lab.evaluation.results import Prices
from appliance.site.settings import load_settings


@pytest.fixture(scope="session")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    options = Options(systems=["converse,understanding=rules"], prices=Prices(0, 0, 0))
    return Plan(options, load_settings(state_dir=folder / "state"), folder)


@pytest.fixture(scope="session")
def case(plan):
    """A bundled scenario on Monday, January 4, so that day3 is Thursday, January 7."""

    def named(name):
        scenario = plan.scenarios[name]
        return Case(name, scenario, plan.site(scenario.language), as_text.NOW.date())

    return named


@pytest.fixture
def command(tmp_path, monkeypatch):
    """`wardphone evaluate` in an empty folder. It returns the output, and raises what the command does."""
    monkeypatch.chdir(tmp_path)
    app = Typer()
    app.command()(evaluate.run)

    def run(*arguments):
        result = CliRunner().invoke(
            app, ["--state-dir", "state", *map(str, arguments)], catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.output

    return run
