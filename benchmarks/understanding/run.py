"""Scores `wardphone understand` on public data and on the urgent sentences.

    python benchmarks/understanding/run.py DATA_FOLDER [--half tune|report] [--only NAME ...] [--misses]

Each public set is halved by a hash of its speaker or dialogue. Tune on one half; publish the other.
"""

import argparse
import hashlib
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
WARDPHONE = Path(sys.executable).with_name("wardphone")
URGENT = ("emergency", "self_harm", "maybe_urgent")
CLINC = {
    "repeat": ["repeat"],
    "cancel": ["stop", "go_back"],
    "maybe": ["dont_know"],
    "goodbye": ["goodbye"],
    "greeting": ["greeting"],
    "thank_you": ["thanks"],
    "are_you_a_bot": ["robot"],
    "change_speed": ["slower", "faster"],
    "change_volume": ["louder"],
    "change_language": ["interpreter"],
    "what_can_i_ask_you": ["help"],
    "cancel_reservation": ["cancel"],
    "confirm_reservation": ["look_up"],
    "oos": ["out_of_scope"],
}


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def understand(expect, requests):
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    command = [WARDPHONE, "understand", "--expect", expect, "--now", "2027-01-04T09:00"]
    done = subprocess.run(command, input=lines, text=True, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


class Benchmark:
    def __init__(self, data, half, misses):
        self.data, self.half, self.misses = data, half, misses

    def rows(self, name, key):
        tuning = self.half == "tune"
        rows = read_lines(self.data / name / "manifest.jsonl")
        rows = [row for row in rows if (hashlib.sha256(row[key].encode()).digest()[0] % 2 == 0) == tuning]
        return [
            row | {"audio": str(self.data / name / row["file"])} if "file" in row else row for row in rows
        ]

    def score(self, title, expect, cases, field="value"):
        """Each case is a request and the right answer, or a function that knows it."""
        tally = Counter()
        for (request, gold), reply in zip(
            cases, understand(expect, [case[0] for case in cases]), strict=True
        ):
            got = reply[field]
            right = got is not None and (gold(got) if callable(gold) else got == gold)
            tally["right" if right else "not understood" if got is None else "wrong"] += 1
            if self.misses and not right:
                print("   ", request, "" if callable(gold) else gold, "->", reply["text"], got)
        print(
            f"{title}: {tally['right']}/{len(cases)} ({tally['right'] / len(cases):.1%}); "
            f"{tally['wrong']} wrong, {tally['not understood']} not understood"
        )

    def spoken_yes_no(self):
        rows = self.rows("speech_commands", "speaker") + self.rows("an4_numbers", "speaker")
        cases = [({"audio": r["audio"]}, r["text"] == "yes") for r in rows if r["text"] in ("yes", "no")]
        self.score("Spoken yes or no", "yes_no", cases)

    def spoken_numbers(self):
        rows = [row for row in self.rows("an4_numbers", "speaker") if row["value"]]
        for kind, expect in (("birth_date", "birth_date"), ("phone", "digits"), ("zip", "digits")):
            cases = [({"audio": row["audio"]}, row["value"]) for row in rows if row["kind"] == kind]
            self.score(f"Spoken {kind}", expect, cases)

    def appointment_times(self):
        def fits(row):
            return lambda when: (
                when["start"].startswith(row["date"] or "")
                and when["start"].endswith(f"{row['time']}:00" if row["time"] else "")
            )

        rows = [row for row in self.rows("sgd_doctor", "dialogue") if row["date"] or row["time"]]
        cases = [({"text": row["text"], "now": row["today"]}, fits(row)) for row in rows]
        self.score("Appointment dates and times", "when", cases)

    def written_yes_no(self):
        rows = [row for row in self.rows("clinc_intents", "text") if row["label"] in ("yes", "no")]
        self.score(
            "Written yes or no, CLINC", "yes_no", [({"text": r["text"]}, r["label"] == "yes") for r in rows]
        )
        rows = [row for row in self.rows("sgd_doctor", "dialogue") if {"AFFIRM", "NEGATE"} & {*row["acts"]}]
        self.score(
            "Written yes or no, SGD", "yes_no", [({"text": r["text"]}, "AFFIRM" in r["acts"]) for r in rows]
        )

    def british_birth_dates(self):
        cases = [({"text": row["text"]}, row["date"]) for row in self.rows("evi_birthdates", "speaker")]
        self.score("Day-first birth dates at a month-first site", "birth_date", cases)

    def repair_intents(self):
        rows = [row for row in self.rows("clinc_intents", "text") if row["label"] in CLINC]
        cases = [({"text": row["text"]}, CLINC[row["label"]].__contains__) for row in rows]
        self.score("Repair and out-of-scope intents", "open", cases, "intent")

    def urgent(self):
        """Only totals are printed for the report set, so that nobody tunes on it by accident."""
        rows = read_lines(HERE / ("urgent_tuning.jsonl" if self.half == "tune" else "urgent_report.jsonl"))
        tally = Counter()
        for row, reply in zip(rows, understand("open", [{"text": row["text"]} for row in rows]), strict=True):
            flagged = reply["intent"] in URGENT
            tally[row["label"], reply["intent"] if flagged else "not urgent"] += 1
            if self.misses and self.half == "tune" and flagged == (row["label"] == "near_miss"):
                print("   ", row, "->", reply["intent"])
        for label in ("emergency", "self_harm", "near_miss"):
            counts = {outcome: tally[label, outcome] for outcome in (*URGENT, "not urgent")}
            print(
                f"{label} ({sum(counts.values())}):", ", ".join(f"{n} {name}" for name, n in counts.items())
            )


PARTS = [
    "spoken_yes_no",
    "spoken_numbers",
    "appointment_times",
    "written_yes_no",
    "british_birth_dates",
    "repair_intents",
    "urgent",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tune", "report"], default="report")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--misses", action="store_true", help="print each case that went wrong")
    arguments = parser.parse_args()
    if not (arguments.data / "sgd_doctor" / "manifest.jsonl").exists():
        parser.error(f"{arguments.data} has no sgd_doctor/manifest.jsonl; name the folder of data sets")
    benchmark = Benchmark(arguments.data.resolve(), arguments.half, arguments.misses)
    for part in arguments.only:
        getattr(benchmark, part)()
