"""An evaluation's results as a table, as JSON, and as a page with every call."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

from appliance.lab.evaluation.plan import Plan
from appliance.lab.evaluation.results import Run, by_column, summarise
from appliance.lab.experiment import machine
from appliance.lab.report import templates, write_results

MOST_MISSES = 20  # on the terminal


def write_report(folder: Path, runs: Sequence[Run], plan: Plan) -> None:
    options, prices = plan.options, plan.options.prices
    medium = f"speech over {options.codec}" if options.speech else "text"
    conditions = {
        "machine": machine(),
        "calls": f"{len(runs)} of {len(plan.jobs)}, as {medium}",
        "scenarios": ", ".join(map(str, options.scenarios)) or "the bundled ones",
        "seed": options.seed,
        "repeats": options.repeats,
        "longest call": f"{options.seconds:g} s",
        "assumed prices": f"${prices.cpu_hour:g} a CPU hour, ${prices.line_minute:g} a minute of a "
        f"spoken call, ${prices.million_tokens:g} a million tokens",
    }
    summary = summarise(runs, prices, options.speech)
    write_results(folder, {"conditions": conditions, "summary": summary, "runs": list(map(asdict, runs))})
    columns = by_column(runs)
    page = templates().get_template("evaluation.html")
    html = page.render(
        conditions=conditions, summary=summary, systems=list(columns), columns=columns, runs=runs
    )
    (folder / "report.html").write_text(html, "utf-8")


def show(folder: Path, runs: Sequence[Run], plan: Plan) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    columns = by_column(runs)
    table = Table("Measure", *(Column(name, overflow="fold") for name in columns))
    for measure, figures in summarise(runs, plan.options.prices, plan.options.speech).items():
        table.add_row(measure, *(str(figures[name]) for name in columns))
    console.print(table)
    for run in sorted((run for run in runs if not run.right), key=lambda run: not run.unsafe)[:MOST_MISSES]:
        line = f"{run.system}, {run.scenario}: {run.outcome}: {run.reason}"
        print("".join(letter if letter.isprintable() else " " for letter in line))
    print(f"The report is {folder / 'report.html'}, with results.json beside it.")
