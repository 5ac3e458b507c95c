"""Times the rules and the LLM on the urgent tuning sentences, and reports the memory that the LLM takes.

python benchmarks/understanding/speed.py
"""

import json
import resource
import statistics
import time
from datetime import datetime
from pathlib import Path

from appliance.calls.understanding import prompts
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.understanding import Understander
from appliance.inference.loading import load_llm
from appliance.languages import load_language
from appliance.site.loading import load_site
from appliance.site.settings import load_settings
from models.llm import Question


def report(title, work, texts):
    spent = []
    for text in texts:
        started = time.perf_counter()
        work(text)
        spent.append((time.perf_counter() - started) * 1000)
    p50, p95 = statistics.median(spent), statistics.quantiles(spent, n=20)[-1]
    print(f"{title}: {p50:.1f}/{p95:.1f} ms (p50/p95) over {len(texts)} sentences")


if __name__ == "__main__":
    settings = load_settings(demo=True)
    language = load_language("en")
    understander = Understander(language, load_site(settings.site).vocabulary)
    lines = Path(__file__).with_name("urgent_tuning.jsonl").read_text().splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    report("Rules", lambda text: understander.read(text, Expectation("open"), datetime.now()), texts)

    started = time.perf_counter()
    llm = load_llm(settings, language)
    print(f"LLM loaded and prepared in {time.perf_counter() - started:.1f} s")
    report("LLM", lambda text: llm.answer(Question(prompts(language)[0], text)), texts[::4])
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB")
