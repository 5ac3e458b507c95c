"""Scores the Korean rules, with no LLM, on public data and on the urgent sentences.

    python benchmarks/understanding/korean.py DATA_FOLDER [--half tune|report] [--misses] [--left-out]

Each public set is halved by a hash of its text. Tune on one half; publish the other.
"""

import argparse
import hashlib
import json
import re
import statistics
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

from appliance.dialogue.meaning import URGENT, Expectation, Vocabulary
from appliance.dialogue.understanding import Understander
from appliance.languages import load_language

HERE = Path(__file__).parent
NOW = datetime(2027, 1, 4, 9)
UNDERSTANDER = Understander(load_language("ko"), Vocabulary())


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def when(text, now):
    return UNDERSTANDER.read(text, Expectation("when"), now).when


def why_left_out(row):
    """Decided from the gold and the wording alone, never from what the rules make of it."""
    start, now = (datetime.fromisoformat(row[field] or row["reference"]) for field in ("start", "reference"))
    if row["kind"] != "point":
        return "a range"
    if re.search(r"(?i)gmt|utc|[cep][sde]t", row["text"]):
        return "a time zone"
    if re.search("(안에|내에?)$", row["text"]):
        return "a range, with its end as the gold"
    if row["grain"] in ("second", "quarter", "year"):
        return "a second, quarter or year"
    current = (
        row["grain"] in ("week", "month") and (now - start).days < {"week": 7, "month": 28}[row["grain"]]
    )
    return "in the past" if start.date() < now.date() and not current else None


class Benchmark:
    def __init__(self, arguments):
        self.data, self.tuning = arguments.data, arguments.half == "tune"
        self.misses, self.left_out = arguments.misses, arguments.left_out

    def rows(self, name):
        rows = [
            row for row in read_lines(self.data / name / "manifest.jsonl") if row.get("lang", "ko") == "ko"
        ]
        return [
            row for row in rows if (hashlib.sha256(row["text"].encode()).digest()[0] % 2 == 0) == self.tuning
        ]

    def score(self, title, cases):
        """Each case is a text, what was read from it, and whether that is right."""
        tally = Counter("right" if right else "wrong" if got else "unread" for _, got, right in cases)
        print(
            f"{title}: {tally['right']}/{len(cases)} ({tally['right'] / len(cases):.1%}); "
            f"{tally['wrong']} wrong, {tally['unread']} not understood"
        )
        for text, got, right in cases:
            if self.misses and not right:
                print("   ", text, "->", got and got.start)

    def duckling(self):
        cases, left_out = [], {}
        for row in self.rows("duckling_time"):
            if reason := why_left_out(row):
                left_out.setdefault(reason, []).append(row["text"])
                continue
            now, gold = datetime.fromisoformat(row["reference"]), datetime.fromisoformat(row["start"])
            got = when(row["text"], now)
            # What is left of this week starts today.
            gold = max(gold, now.replace(hour=0, minute=0))
            cases.append((row["text"], got, bool(got and got.start == gold)))
        self.score("Duckling, coming days and times", cases)
        for reason, texts in left_out.items():
            print(f"    left out, {reason}: {len(texts)}", ", ".join(texts) * self.left_out)

    def recognizers(self):
        """Sentences with one date, time, or date and time, that is not in the past."""
        cases = []
        for row in self.rows("recognizers_text"):
            kinds = [kind.removeprefix("datetimeV2.") for kind in row["types"]]
            if kinds not in (["date"], ["time"], ["datetime"]):
                continue
            now = datetime.fromisoformat(row["reference"][:19])
            values = [value.get("value", "") for value in row["values"][0]]
            coming = [
                v for v in values if v[:1].isdigit() and (kinds == ["time"] or v[:10] >= str(now.date()))
            ]
            if coming:
                got = when(row["text"], now)
                cases.append(
                    (
                        row["text"],
                        got,
                        bool(got and any(v[:16].removesuffix(":00") in str(got.start) for v in coming)),
                    )
                )
        self.score("Recognizers-Text, coming days and times", cases)

    def turn_cues(self):
        tallies, spent = {}, []
        for row in self.rows("ko_3i4k"):
            started = time.perf_counter()
            meaning = UNDERSTANDER.read(row["text"], Expectation("open"), NOW)
            spent.append((time.perf_counter() - started) * 1000)
            kind = (
                row["label"] if row["label"] in ("fragment", "statement", "question", "command") else "other"
            )
            ended = meaning.completeness in ("whole", "finished")
            verdict = (
                "yields" if ended else "unsure" if meaning.completeness == "unsure" else "keeps the floor"
            )
            tallies.setdefault(kind, Counter()).update([verdict, *["urgent"] * (meaning.intent in URGENT)])
            if self.misses and (meaning.intent in URGENT or (ended if kind == "fragment" else not ended)):
                print("   ", kind, row["text"], "->", verdict, meaning.intent)
        for kind, tally in sorted(tallies.items()):
            counts = ", ".join(
                f"{tally[key]} {key}" for key in ("yields", "unsure", "keeps the floor", "urgent")
            )
            print(f"3i4K, {kind} ({tally.total() - tally['urgent']}): {counts}")
        p50, p95 = statistics.median(spent), statistics.quantiles(spent, n=20)[-1]
        print(f"Rules: {p50:.1f}/{p95:.1f} ms (p50/p95) over {len(spent)} utterances")

    def urgent(self):
        tally = Counter()
        for row in read_lines(HERE / f"ko_urgent_{'tuning' if self.tuning else 'report'}.jsonl"):
            intent = UNDERSTANDER.read(row["text"], Expectation("open"), NOW).intent
            tally[row["label"], intent if intent in URGENT else "not urgent"] += 1
            if self.misses and self.tuning and (intent in URGENT) == (row["label"] == "near_miss"):
                print("   ", row, "->", intent)
        for label in ("emergency", "self_harm", "near_miss"):
            counts = {outcome: tally[label, outcome] for outcome in (*URGENT, "not urgent")}
            print(
                f"{label} ({sum(counts.values())}):", ", ".join(f"{n} {name}" for name, n in counts.items())
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tune", "report"], default="report")
    parser.add_argument("--misses", action="store_true", help="print each case that went wrong")
    parser.add_argument(
        "--left-out", action="store_true", help="print the Duckling phrases that are not scored"
    )
    arguments = parser.parse_args()
    if not (arguments.data / "ko_3i4k" / "manifest.jsonl").exists():
        parser.error(f"{arguments.data} has no ko_3i4k/manifest.jsonl; name the folder of data sets")
    benchmark = Benchmark(arguments)
    for part in (benchmark.duckling, benchmark.recognizers, benchmark.turn_cues, benchmark.urgent):
        part()
