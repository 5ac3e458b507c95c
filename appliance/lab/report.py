"""A run's results as a table, as JSON, and as a page of plots and timelines."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from rich.table import Table
from rich.text import Text

from appliance.lab.figures import cut_rate, percentile, summarise
from appliance.lab.trials import Trial


def table(summary: Mapping[str, Mapping[str, object]]) -> Table:
    result = Table("Measure", "System", "Value (95% interval, sample size)")
    for measure, figures in summary.items():
        for index, (system, figure) in enumerate(figures.items()):
            result.add_row(Text("" if index else measure), Text(system), str(figure))
    return result


def templates() -> Environment:
    return Environment(loader=PackageLoader("appliance.lab"), autoescape=True)


def write_results(folder: Path, results: Mapping[str, Any]) -> None:
    (folder / "results.json").write_text(json.dumps(results, default=asdict, indent=1))


def write_report(folder: Path, trials: Sequence[Trial], conditions: Mapping[str, Any]) -> None:
    summary = summarise(trials)
    results = {"conditions": conditions, "summary": summary, "trials": trials}
    write_results(folder, results)
    pages = templates()
    systems = sorted({trial.system for trial in trials})
    plots = {}
    for group in sorted({trial.group for trial in trials}):
        points = []
        for system in systems:
            own = [trial for trial in trials if (trial.group, trial.system) == (group, system)]
            if (cuts := cut_rate(own)) and (gap := percentile((trial.gap for trial in own), 50)):
                points.append((system, gap, cuts))
        if points:
            plots[group] = pages.get_template("plot.svg").render(title=group, points=points)
            (folder / f"{group.replace(' ', '-')}.svg").write_text(plots[group])
    page = pages.get_template("report.html").render(**results, systems=systems, plots=plots)
    (folder / "report.html").write_text(page, "utf-8")
