"""Praat's commands, as docs/reference/measures.md gives them for use by hand."""

import math

import numpy as np
from parselmouth import Formant, Pitch, Sound
from parselmouth.praat import call

from femcore._util.arrays import Doubles
from femcore.measures.columns import FORMANTS
from femcore.measures.results import Settings
from femcore.scoring.differences import semitones

STEP = 0.01
_LONGEST_CPPS_SECONDS = 60  # it is slow, needs 4 MB a second, and has long since settled
_SHORTEST_CPPS_SECONDS = 0.11

Figures = dict[str, float]


def extract(sound: Sound, start: float, end: float) -> Sound:
    """Praat fills in silence beyond the ends of the sound."""
    return sound.extract_part(start, end, preserve_times=True)


def glide_pitch(sound: Sound, floor: float, ceiling: float) -> Pitch:
    """Cross-correlation has the shorter window, so it follows a glide to its very ends."""
    return sound.to_pitch_cc(STEP / 2, floor, silence_threshold=0.003, pitch_ceiling=ceiling)


def formants(sound: Sound, ceiling: float, count: float = 5) -> Formant:
    return sound.to_formant_burg(STEP, count, ceiling, 0.025, 50)


def formant_values(formant: Formant, times: Doubles) -> Doubles:
    """(times, 4)"""
    values = [[formant.get_value_at_time(number, t) for number in (1, 2, 3, 4)] for t in times]
    return np.reshape(values, (-1, 4))


def glide_figures(sound: Sound, settings: Settings) -> Figures:
    pitch = glide_pitch(sound, settings.pitch_floor_hz, settings.pitch_ceiling_hz)
    return _range(*(call(pitch, f"Get {end}imum", 0, 0, "Hertz", "None") for end in ("min", "max")))


def voice_figures(sound: Sound, settings: Settings, formant: Formant, *, held: bool) -> Figures:
    """Of a held vowel, or of running speech."""
    span = settings.measured_start, settings.measured_end
    pitch = sound.to_pitch(STEP, settings.pitch_floor_hz, settings.pitch_ceiling_hz)
    times, f0 = pitch.xs(), pitch.selected_array["frequency"]
    counted = (f0 > 0) & (times >= span[0]) & (times <= span[1])
    if held:
        medians = [call(formant, "Get quantile", n, *span, "hertz", 0.5) for n in (1, 2, 3, 4)]
        figures = _perturbation(sound, settings) | _cpps(extract(sound, *span), settings)
    else:
        # The louder half of the voiced frames are nearly all vowels.
        intensity = sound.to_intensity(100, STEP)
        levels = np.array([intensity.get_value(time) for time in times])
        counted &= levels >= _median(levels[counted])
        medians = [_median(track) for track in formant_values(formant, times[counted]).T]
        figures = _cpps(_without_pauses(sound), settings)
    return {
        "f0_mean_hz": call(pitch, "Get mean", *span, "Hertz"),
        **_range(*(call(pitch, "Get quantile", *span, share, "Hertz") for share in (0.1, 0.9))),
        "f0_sd_semitones": call(pitch, "Get standard deviation", *span, "semitones"),
        **dict(zip(FORMANTS, medians, strict=True)),
        "h1_h2_db": _h1_h2(sound, settings, times[counted], f0[counted]),
        **figures,
    }


def _range(low: float, high: float) -> Figures:
    return {"f0_low_hz": low, "f0_high_hz": high, "f0_range_semitones": semitones(high, low)}


def _perturbation(sound: Sound, settings: Settings) -> Figures:
    span, floor = (settings.measured_start, settings.measured_end), settings.pitch_floor_hz
    pulses = call(sound, "To PointProcess (periodic, cc)", floor, settings.pitch_ceiling_hz)
    periods = (*span, 0.0001, 0.02, 1.3)
    return {
        "hnr_db": call(sound.to_harmonicity_cc(STEP, floor, 0.1, 1.0), "Get mean", *span),
        "jitter_percent": 100 * call(pulses, "Get jitter (local)", *periods),
        "shimmer_percent": 100 * call([sound, pulses], "Get shimmer (local)", *periods, 1.6),
    }


def _without_pauses(sound: Sound) -> Sound:
    """Or CPPS would fall with every breath that the speaker takes."""
    grid = call(sound, "To TextGrid (silences)", 100, 0, -25, 0.2, 0.05, "pause", "sound")
    pieces = call([sound, grid], "Extract intervals where", 1, "no", "is equal to", "sound")
    joined = call(pieces, "Concatenate")
    return extract(joined, 0, min(joined.duration, _LONGEST_CPPS_SECONDS))


def _cpps(sound: Sound, settings: Settings) -> Figures:
    if sound.duration < _SHORTEST_CPPS_SECONDS:
        return {}
    cepstrogram = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    smoothing, trend = ("no", 0.01, 0.001), (0.001, 0, "Straight", "Robust")
    peak = (60, settings.cpps_ceiling_hz, 0.05, "Parabolic")
    return {"cpps_db": call(cepstrogram, "Get CPPS", *smoothing, *peak, *trend)}


def _h1_h2(sound: Sound, settings: Settings, times: Doubles, f0: Doubles) -> float:
    window, top = 2 / settings.pitch_floor_hz, 2.2 * settings.pitch_ceiling_hz
    power = sound.to_spectrogram(window, top, STEP, 5).get_power_at
    pairs = np.reshape(
        [(power(t, hz), power(t, 2 * hz)) for t, hz in zip(times, f0, strict=True)], (-1, 2)
    )
    return _median(10 * np.log10(pairs[:, 0] / pairs[:, 1]))


def _median(values: Doubles) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else math.nan
