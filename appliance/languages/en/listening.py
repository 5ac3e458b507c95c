"""What the recogniser is told about English."""

from appliance.languages.protocol import Listening

LISTENING = Listening(
    short_words=("no", "stop", "wait", "um", "uh", "hmm"),
    stop_words=("stop",),
    agreeing_words=("yes", "yeah", "okay", "right"),
    digit_words=("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
    phantoms=("thank you", "you", "thanks", "bye", "thanks for watching"),
    spelled="one, five, oh, four. nineteen sixty two.",
)
