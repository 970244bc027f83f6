"""A part's figures, by the Praat commands of docs/reference/measures.md or their quicker equals."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from parselmouth import Pitch, Sound
from parselmouth.praat import call, run

from femcore import _core
from femcore._util.arrays import Doubles
from femcore.measures.formants import STEP, Formants
from femcore.measures.resampling import Spectrum, timed
from femcore.measures.results import Part
from femcore.scoring.differences import semitones

# CPPS needs a few frames, and has long since settled after a minute.
_SHORTEST_CPPS_SECONDS, _LONGEST_CPPS_SECONDS = 0.11, 60


def extract(sound: Sound, start: float, end: float) -> Sound:
    """Cut out a stretch. Praat fills in silence beyond the ends of the sound."""
    return sound.extract_part(start, end, preserve_times=True)


def track_pitch(sound: Sound, step: float, floor: float, top: float, glide: bool = False) -> Pitch:
    return _as_praats("Pitch", sound, *_core.periodic_path(timed(sound), step, floor, top, glide))


def glide_pitch(sound: Sound, floor: float, ceiling: float) -> Pitch:
    """Track pitch by cross-correlation, whose short window follows a glide to its very ends."""
    return track_pitch(sound, STEP / 2, floor, ceiling, glide=True)


def measure_glide(part: Part, sound: Sound) -> Part:
    pitch = glide_pitch(sound, part.settings.pitch_floor_hz, part.settings.pitch_ceiling_hz)
    low, high = (call(pitch, ask, 0, 0, "Hertz", "None") for ask in ("Get minimum", "Get maximum"))
    return _with(part, f0_low_hz=low, f0_high_hz=high, f0_range_semitones=semitones(high, low))


def measure_voice(part: Part, spectrum: Spectrum, formants: Formants) -> Part:
    """Fill in the figures of a held vowel, or of running speech."""
    settings, sound = part.settings, spectrum.sound
    span = settings.measured_start, settings.measured_end
    search = STEP, settings.pitch_floor_hz, settings.pitch_ceiling_hz
    pitch = track_pitch(sound, *search)
    times, f0 = pitch.xs(), pitch.selected_array["frequency"]
    counted = (f0 > 0) & (times >= span[0]) & (times <= span[1])
    if part.kind == "vowel":
        f1, f2, f3, f4 = map(_median, formants.between(*span).T)
        part, sounding = _measure_perturbation(part, sound), extract(sound, *span)
    else:
        # The louder half of the voiced frames are nearly all vowels.
        intensity = _as_praats("Intensity", sound, *_core.intensity_db(timed(sound), STEP))
        levels = np.array([intensity.get_value(time) for time in times])
        counted &= levels >= _median(levels[counted])
        f1, f2, f3, f4 = map(_median, formants.at(times[counted]).T)
        sounding = _without_pauses(spectrum)
    low, high = (call(pitch, "Get quantile", *span, share, "Hertz") for share in (0.1, 0.9))
    part = _with(part, f0_low_hz=low, f0_high_hz=high, f0_range_semitones=semitones(high, low))
    return _with(
        _with(part, f1_hz=f1, f2_hz=f2, f3_hz=f3, f4_hz=f4),
        f0_mean_hz=call(pitch, "Get mean", *span, "Hertz"),
        f0_sd_semitones=call(pitch, "Get standard deviation", *span, "semitones"),
        cpps_db=cpps(sounding, settings.cpps_ceiling_hz or 0),
        h1_h2_db=_median(_core.h1_h2_db(timed(sound), *search, times[counted], f0[counted])),
    )


def _with(part: Part, **figures: Any) -> Part:
    """Add figures to the part. Praat gives NaN for one that it cannot find, which stays None."""
    return replace(part, **{name: value for name, value in figures.items() if math.isfinite(value)})


def _measure_perturbation(part: Part, sound: Sound) -> Part:
    settings = part.settings
    span, floor = (settings.measured_start, settings.measured_end), settings.pitch_floor_hz
    pitch = track_pitch(sound, 0.75 / floor, floor, settings.pitch_ceiling_hz)
    pulses = call([sound, pitch], "To PointProcess (cc)")
    periods = (*span, 0.0001, 0.02, 1.3)
    return _with(
        part,
        hnr_db=_core.harmonicity_db(timed(sound), STEP, floor, *span),
        jitter_percent=100 * call(pulses, "Get jitter (local)", *periods),
        shimmer_percent=100 * call([sound, pulses], "Get shimmer (local)", *periods, 1.6),
    )


def _without_pauses(spectrum: Spectrum) -> Sound:
    """Remove the pauses, so that CPPS does not fall with every breath that the speaker takes."""
    levels = _core.intensity_db(spectrum.speech_band(), 0.8 / 100)
    intensity = _as_praats("Intensity", spectrum.sound, *levels)
    # Praat warns of a sound that is nearly as loud throughout, though that simply has no pauses.
    (grid,) = run(intensity, 'nowarn To TextGrid (silences): -25, 0.2, 0.05, "pause", "sound"')
    both = [spectrum.sound, grid]
    pieces = call(both, "Extract intervals where", 1, "no", "is equal to", "sound")
    joined = call(pieces, "Concatenate")
    return extract(joined, 0, min(joined.duration, _LONGEST_CPPS_SECONDS))


def cpps(sound: Sound, ceiling_hz: float) -> float:
    """Compute CPPS in the core, on Praat's frames: as many as fit, centred in the sound."""
    if sound.duration < _SHORTEST_CPPS_SECONDS:
        return math.nan
    resampled = Spectrum(sound).resampled(_core.CPPS_RATE)
    return _core.cpps_db(timed(resampled), sound.n_samples * sound.dx, ceiling_hz)


def _as_praats(kind: str, sound: Sound, values: Doubles, first: float, step: float) -> Any:
    """Turn one of the core's contours into a Praat object, for the commands that read it."""
    row = call("Create Matrix", kind, *sound.xrange, len(values), step, first, 1, 1, 1, 1, 1, "0")
    row.values[0] = values
    return call(row, f"To {kind}")


def _median(values: Doubles) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else math.nan
