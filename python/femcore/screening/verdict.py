"""What screening found, and the words for it."""

from collections import Counter
from dataclasses import dataclass, field

from femcore.errors import NoSpeechError
from femcore.features import FRAME_RATE

LEAST_VOICED_SECONDS = 0.5

# A share of the samples. Above this, a score moves by more than it does from take to take.
_MOST_CLIPPED = 0.05
_SHORT_VOICED_SECONDS = 1.5
_NOTICEABLY_CLIPPED = 0.002
_MOST_LEFT_OUT_SHARE = 0.1
_MOST_FAULTY_SHARE = 0.3

_LOWER_THE_LEVEL = "lower the recording level or move back from the microphone"
_REFUSALS = {
    "not_speech": (
        "this does not sound like speech, but like music, a cry, an animal, a machine or other "
        "noise; if someone is speaking, record a few sentences somewhere quieter, or choose just "
        "that part"
    ),
    "sustained": (
        "this does not sound like speech, but like a held vowel or note, a glide or a drone; "
        "a score needs a few spoken sentences, and `femcore measure` measures vowels and glides"
    ),
    "no_pitch": (
        "almost none of this has a pitch, as in a whisper or a very breathy or hoarse voice, and "
        "a score needs one; speak aloud if you can, or try `femcore measure`"
    ),
    "creak": (
        "this sounds like creak (vocal fry), with a pitch under the 58 Hz that can be followed; "
        "try a few sentences a little higher"
    ),
    "clipping": f"the clipping is so heavy that the score would be wrong; {_LOWER_THE_LEVEL}",
}

_CLIPPING = f"the recording is clipping, which distorts the voice; {_LOWER_THE_LEVEL}"
_SHORT = "this is a short take, so the score is less certain; ten seconds of speech is steadier"
_NOISE = (
    "there is heavy background noise, which can move the score; "
    "try a quieter room, or move closer to the microphone"
)
_NARROW = (
    "the recording has a narrow band, like a telephone call, which hides some of the voice; "
    "if you can, record directly and without a Bluetooth headset"
)
_LEFT_OUT = (
    "part of the recording did not sound like clear spoken sentences and was left out; "
    "the score is for the rest"
)
_HELD_LEFT_OUT = "held vowels, glides or notes were left out; the score is for the speech"


@dataclass(kw_only=True, slots=True)
class Screening:
    """What screening found in one passage or more. Counts are of voiced frames."""

    usable: bool = True
    """Whether the speech counts toward the score."""
    left_out: dict[str, int] = field(default_factory=dict)
    """By the reason's name. A whisper or creak counts the frames that would have been voiced."""
    noisy: int = 0
    narrow: int = 0
    clipped: int = 0

    def __add__(self, other: "Screening") -> "Screening":
        return Screening(
            usable=self.usable or other.usable,
            left_out=dict(Counter(self.left_out) + Counter(other.left_out)),
            noisy=self.noisy + other.noisy,
            narrow=self.narrow + other.narrow,
            clipped=self.clipped + other.clipped,
        )

    def refusal(
        self, voiced_frames: int, source: str = "", clipped_fraction: float = 0.0
    ) -> NoSpeechError | None:
        """Why the take cannot be scored, given the voiced frames of its usable passages."""
        # Flat tops are surer than a ceiling, and may be on one side alone.
        if clipped_fraction > _MOST_CLIPPED and not any(self.left_out.values()) and voiced_frames:
            return NoSpeechError(_REFUSALS["clipping"], source=source, reason="clipping")
        seconds = voiced_frames / FRAME_RATE
        if seconds >= LEAST_VOICED_SECONDS:
            return None
        if any(self.left_out.values()):
            reason = max(sorted(self.left_out), key=self.left_out.__getitem__)
            return NoSpeechError(_REFUSALS[reason], source=source, reason=reason)
        if voiced_frames == 0:
            return NoSpeechError("no voiced speech was found", source=source, reason="no_voice")
        cause = (
            f"only {seconds:.2f} s of voiced speech, where a score needs half a second; "
            "for a lone vowel, try `femcore measure`"
        )
        return NoSpeechError(cause, source=source, reason="too_short")

    def warnings(self, voiced_frames: int, clipped_fraction: float) -> list[str]:
        """For a take that is scored, given the share of its samples that are clipped."""
        left_out, most_faulty = sum(self.left_out.values()), _MOST_FAULTY_SHARE * voiced_frames
        held = self.left_out.get("sustained", 0) > left_out / 2
        partial = left_out > _MOST_LEFT_OUT_SHARE * (left_out + voiced_frames)
        checks = {
            _CLIPPING: clipped_fraction > _NOTICEABLY_CLIPPED or self.clipped > most_faulty,
            _SHORT: voiced_frames < _SHORT_VOICED_SECONDS * FRAME_RATE,
            _NOISE: self.noisy > most_faulty,
            _NARROW: self.narrow > most_faulty,
            _HELD_LEFT_OUT if held else _LEFT_OUT: partial,
        }
        return [warning for warning, applies in checks.items() if applies]
