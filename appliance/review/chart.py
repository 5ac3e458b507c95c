"""Lays a timeline out like music: rows of equal length, with the caller above and the agent below."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import ceil

from appliance.review.flags import Finding
from appliance.review.frames import frame_at
from appliance.review.story import Story
from appliance.review.timeline import Entry, Span

ROW = 10  # seconds
SCALE = 84  # units a second
WIDTH = ROW * SCALE
LETTER, SMALL_LETTER = 6.4, 5.9  # units, on average
TIGHTEST = 0.78
LOUD, SILENT = -12.0, -56.0  # dBFS
DECISIONS = ("turn", "prompt", "resumed", "ignored", "dropped", "guard", "target", "acted", "refused")


@dataclass(frozen=True)
class Box:
    kind: str
    x: float
    width: float
    entry: Entry | None = None


@dataclass
class Label:
    kind: str
    x: float
    text: str
    whole: str  # before it was cut to fit
    level: int = 0
    length: float | None = None  # if it must be squeezed
    backwards: bool = False  # it ends at x

    @property
    def width(self) -> float:
        letters = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in self.text)
        return letters * (SMALL_LETTER if self.kind in ("decision", "work") else LETTER)


@dataclass
class Row:
    start: int
    boxes: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    voice: str = ""  # a path: the caller's level, about y = 0


def chart(
    story: Story, entries: Sequence[Entry], found: Sequence[Finding], name: Callable[[Entry], str]
) -> list[Row]:
    """`name` gives the few words that stand for a decision or a tool."""
    rows = [Row(start, voice=_voice(story, start)) for start in range(0, max(1, ceil(story.end)), ROW)]

    def place(at: float) -> tuple[Row, float]:
        row = rows[min(max(int(at // ROW), 0), len(rows) - 1)]
        return row, round((at - row.start) * SCALE, 1)

    def box(kind: str, span: Span, entry: Entry | None = None) -> None:
        for start, end in _by_row([span]):
            row, x = place(start)
            row.boxes.append(Box(kind, x, round(max((end - start) * SCALE, 3), 1), entry))

    def label(kind: str, at: float, text: str) -> None:
        row, x = place(at)
        row.labels += [Label(kind, x, text, text)] if text else []

    for finding in found:
        box("finding", (finding.at, finding.at))
    for entry in entries:
        kind, whole = entry.kind, (entry.start, entry.end)
        if kind in ("caller", "agent", "key", "sound"):
            spans = entry.spans if kind == "agent" else (whole,)
            for span in spans:
                box(kind, span, entry)
            for at, words in _spread(entry.text, list(_by_row(spans))):
                label("agent" if kind == "agent" else "caller", at, words)
            label("unheard", entry.end, entry.unheard)
        elif kind == "delay":
            at = entry.start
            for stage, seconds in entry.stages.items():
                box(f"stage {stage}", (at, at := at + seconds), entry)
        elif kind in ("paused", "tool", "hold_sound"):
            box(kind, whole, entry)
            label("work", entry.start, name(entry) if kind != "paused" else "")
        elif kind in DECISIONS:
            # What the LLM asked for can be longer than a row.
            label("decision", entry.start, name(replace(entry, text="") if kind == "refused" else entry))
    for row in rows:
        for kind, levels in (("caller", 1), ("agent", 1), ("unheard", 1), ("work", 3), ("decision", 4)):
            _fit([label for label in row.labels if label.kind == kind], levels)
    return rows if rows[-1].boxes or rows[-1].labels else rows[:-1] or rows


def _by_row(spans: Sequence[Span]) -> Iterator[Span]:
    for start, end in spans:
        while (edge := (start // ROW + 1) * ROW) < end:
            yield start, edge
            start = edge
        yield start, end


def _spread(text: str, spans: list[Span]) -> Iterator[tuple[float, str]]:
    """Shares words among spans by their length, which is near to when each was said."""
    words, total = text.split(), sum(end - start for start, end in spans) or 1.0
    letters = seconds = 0.0
    for index, (start, end) in enumerate(spans, 1):
        seconds += end - start
        taken = []
        while words and (index == len(spans) or letters + len(words[0]) / 2 <= len(text) * seconds / total):
            letters += len(words[0]) + 1
            taken.append(words.pop(0))
        yield start, " ".join(taken)


def _fit(labels: list[Label], levels: int) -> None:
    """No label runs into another. The list under the chart has whatever is cut here."""
    labels.sort(key=lambda label: label.x)
    lines: list[list[Label]] = [[] for _ in range(levels)]
    reach = [0.0] * levels
    for label in labels:
        width = label.width
        overruns = label.x + width * TIGHTEST > WIDTH
        # A decision's label keeps to its mark, on the other side. Words may slide a little.
        label.backwards = overruns and label.kind == "decision"
        left = label.x - width * label.backwards
        label.level = next((n for n in range(levels) if reach[n] <= left), reach.index(min(reach)))
        if overruns and not label.backwards:
            slid = max(reach[label.level], WIDTH - width * TIGHTEST - 1, label.x - SCALE)
            label.x = round(min(label.x, slid), 1)
        reach[label.level] = label.x + (0 if label.backwards else width + LETTER)
        lines[label.level] += [] if label.backwards else [label]
    for line in lines:
        for label, limit in zip(line, [*(x.x - LETTER for x in line[1:]), WIDTH], strict=False):
            room = max(limit - label.x, LETTER)
            while label.width * TIGHTEST > room and len(label.text) > 1:
                label.text = label.text[: min(len(label.text) - 2, WIDTH // 4)].rstrip() + "…"
            label.length = round(room, 1) if label.width > room else None


def _voice(story: Story, start: int) -> str:
    levels = story.frames.level[frame_at(start) : frame_at(start + ROW)]
    pairs = levels[: len(levels) // 2 * 2].reshape(-1, 2).max(axis=1)
    heights = ((pairs - SILENT) / (LOUD - SILENT)).clip(0, 1) * 11
    step = SCALE / 25
    return "".join(
        f"M{(n + 0.5) * step:.1f} {-h:.0f}v{2 * h:.0f}" for n, h in enumerate(heights.round()) if h
    )
