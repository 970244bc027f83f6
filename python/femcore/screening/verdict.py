"""What screening found, and the words for it."""

from dataclasses import dataclass

from femcore.features import FRAME_RATE

LEAST_VOICED_SECONDS = 0.5

_SHORT_VOICED_SECONDS = 1.5
_MOST_CLIPPED_FRACTION = 0.002
_MOST_LEFT_OUT_SHARE = 0.1
_MOST_FAULTY_SHARE = 0.3

_NOT_SPEECH = (
    "this does not sound like speech, but like music, an animal, a machine or other noise; "
    "if someone is speaking, record a few sentences somewhere quieter, or choose just that part"
)
_HELD_VOWEL = (
    "this sounds like a held vowel or note, and a score needs running speech; "
    "try saying or reading a few sentences"
)
_WHISPER = (
    "this sounds like a whisper, which has no pitch to measure; "
    "try a few sentences in your speaking voice"
)
_CLIPPING = (
    "the recording is clipping, which distorts the voice; "
    "lower the recording level or move back from the microphone"
)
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
    "part of the recording did not sound like spoken sentences and was left out; "
    "the score is for the rest"
)


@dataclass(frozen=True, kw_only=True)
class Screening:
    """What screening found in one passage or more. Counts are of voiced frames, unless stated."""

    usable: bool = True
    """Whether the speech counts toward the score."""
    not_speech: int = 0
    held: int = 0
    whispered: int = 0
    """All the frames of whispered passages."""
    noisy: int = 0
    narrow: int = 0

    def __add__(self, other: "Screening") -> "Screening":
        return Screening(
            usable=self.usable or other.usable,
            not_speech=self.not_speech + other.not_speech,
            held=self.held + other.held,
            whispered=self.whispered + other.whispered,
            noisy=self.noisy + other.noisy,
            narrow=self.narrow + other.narrow,
        )

    def refusal(self, voiced_frames: int) -> str | None:
        """Why the take cannot be scored, given the voiced frames of its usable passages."""
        seconds = voiced_frames / FRAME_RATE
        if seconds >= LEAST_VOICED_SECONDS:
            return None
        frames, reason = max(self._left_out())
        if frames:
            return reason
        if voiced_frames == 0:
            return "no voiced speech was found"
        return f"only {seconds:.2f} s of voiced speech, where a score needs half a second"

    def warnings(self, voiced_frames: int, clipped_fraction: float) -> list[str]:
        """For a take that is scored, given the share of its samples that are clipped."""
        left_out = sum(frames for frames, _ in self._left_out())
        checks = {
            _CLIPPING: clipped_fraction > _MOST_CLIPPED_FRACTION,
            _SHORT: voiced_frames < _SHORT_VOICED_SECONDS * FRAME_RATE,
            _NOISE: self.noisy > _MOST_FAULTY_SHARE * voiced_frames,
            _NARROW: self.narrow > _MOST_FAULTY_SHARE * voiced_frames,
            _LEFT_OUT: left_out > _MOST_LEFT_OUT_SHARE * (left_out + voiced_frames),
        }
        return [warning for warning, applies in checks.items() if applies]

    def _left_out(self) -> list[tuple[int, str]]:
        # About half of ordinary speech is voiced, which makes a whisper's frames comparable.
        whispered = self.whispered // 2
        return [(self.not_speech, _NOT_SPEECH), (self.held, _HELD_VOWEL), (whispered, _WHISPER)]
