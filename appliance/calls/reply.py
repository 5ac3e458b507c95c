"""A reply's audio as it is rendered, and which of its words a playout position has reached."""

from dataclasses import dataclass
from typing import Literal

from appliance.dialogue.moves import Line
from appliance.events import Part
from appliance.media.messages import Clause
from models.audio import TELEPHONE_RATE, from_pcm, to_pcm
from models.tts import Speech

# In seconds.
AFTER_CLAUSE, AFTER_SENTENCE = 0.12, 0.28
BEFORE_LEAVING = 0.5  # the far end's buffer must drain, or the goodbye loses its last word
SLACK = 0.06  # a word counts as heard with this much of it left
ASKED = 0.5  # of a question, before a bare "yes" answers it
BEGUN = 0.4  # seconds; a caller who has heard less has not heard the line at all

Ending = Literal["listen", "leave"] | None


@dataclass(frozen=True)
class _Placed:
    line: Line
    start: int
    word_ends: tuple[int, ...]


class Reply:
    """Lines are added as they become known: a tool's result comes after what was said while it ran."""

    def __init__(self) -> None:
        self.lines: tuple[Line, ...] = ()
        self.played = 0  # samples
        self._placed: list[_Placed] = []
        self._length = 0

    def add(self, speech: Speech, gain: float = 1.0, ending: Ending = None) -> Clause:
        """Takes the next line's audio. `ending` is what follows the last of all."""
        line = self.lines[len(self._placed)]
        self._placed.append(
            _Placed(line, self._length, tuple(self._length + end for end in speech.word_ends))
        )
        last = ending is not None and len(self._placed) == len(self.lines)
        if last:
            rest = BEFORE_LEAVING if ending == "leave" else 0.0
        else:
            rest = AFTER_SENTENCE if line.text[-1] in ".?!" else AFTER_CLAUSE
        pcm = to_pcm(from_pcm(speech.pcm) * gain) + bytes(2 * int(rest * TELEPHONE_RATE))
        self._length += len(pcm) // 2
        return Clause(pcm, (0, *speech.word_ends[:-1]), line.role != "notice", last)

    def close(self) -> Clause:
        """Ends a reply whose last line was not known to be the last."""
        return Clause(b"")

    @property
    def seconds_left(self) -> float:
        return (self._length - self.played) / TELEPHONE_RATE

    @property
    def played_out(self) -> bool:
        return len(self._placed) == len(self.lines) and self.played >= self._length

    @property
    def part(self) -> Part:
        reached = [placed for placed in self._placed if placed.start <= self.played]
        if not self.played_out and (reached[-1].line if reached else self.lines[0]).role == "notice":
            return "notice"
        return "question" if any(self._asked(placed) for placed in reached) else "statement"

    @property
    def lines_heard(self) -> int:
        return sum(self._words_heard(placed) == len(placed.word_ends) for placed in self._placed)

    def begun(self, line: int) -> bool:
        return line < len(self._placed) and self.played >= self._placed[line].start + BEGUN * TELEPHONE_RATE

    def transcript(self) -> tuple[str, str]:
        """The words that were played, and those that were not."""
        heard, unheard = [], []
        for index, line in enumerate(self.lines):
            count = self._words_heard(self._placed[index]) if index < len(self._placed) else 0
            words = line.spoken.split()
            if 0 < count < len(words):
                heard += words[:count]
                unheard += words[count:]
            else:
                (heard if count else unheard).append(line.text)
        return " ".join(heard), " ".join(unheard)

    def _words_heard(self, placed: _Placed) -> int:
        reach = self.played + SLACK * TELEPHONE_RATE if self.played > placed.start else -1
        return sum(end <= reach for end in placed.word_ends)

    def _asked(self, placed: _Placed) -> bool:
        enough = placed.start + ASKED * (placed.word_ends[-1] - placed.start)
        return placed.line.role == "question" and self.played >= enough
