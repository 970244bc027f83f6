"""The steps of finding voices, against plain NumPy. cpp/voices/clustering.hpp states the model."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import norm

from femcore import _core, load_model
from frames import frames_of, made_frames

BETWEEN = np.geomspace(0.4, 12, 32)


@dataclass(eq=False)
class Cluster:
    places: np.ndarray
    weight: float
    turns: int = 0

    def __add__(self, other):
        return Cluster(
            self.places + other.places, self.weight + other.weight, self.turns + other.turns
        )


def odds_of_one_voice(a, b, lasting, most_turns):
    """How much likelier the second mean is once the first is known."""
    (mean_a, spread_a), (mean_b, spread_b) = (
        (one.places / one.weight, lasting + max(one.turns / most_turns, 1) / one.weight)
        for one in (a, b)
    )
    pull = BETWEEN / (BETWEEN + spread_a)
    given_a = norm.logpdf(mean_b, pull * mean_a, np.sqrt(pull * spread_a + spread_b))
    return np.sum(given_a - norm.logpdf(mean_b, 0, np.sqrt(BETWEEN + spread_b)))


def merged(clusters, least_odds, fewest, lasting=0, most_turns=np.inf):
    clusters, odds = list(clusters), {}
    while len(clusters) > max(fewest, 1):
        pairs = list(combinations(clusters, 2))
        odds |= {
            two: odds_of_one_voice(*two, lasting, most_turns) for two in pairs if two not in odds
        }
        a, b = max(pairs, key=odds.get)
        if odds[a, b] < least_odds(clusters):
            break
        clusters = [a + b if one is a else one for one in clusters if one is not b]
    return clusters


def prior(clusters):
    weight = min(np.mean([one.weight for one in clusters]), 45)
    weight = max(weight, 25 / len(clusters))
    return 9.5 - 27 / (len(clusters) - 1) - 15 * np.log1p(weight / 10)


def first_guess(places, weights, pauses, expected):
    seeds = [Cluster(0, 0)]
    for place, weight, pause in zip(places, weights, pauses, strict=True):
        if seeds[-1].weight >= (0.625 if pause > 0.3 else 1.25):
            seeds.append(Cluster(0, 0))
        seeds[-1] += Cluster(weight * place, weight)
    rule = (lambda _: 5), 2 * expected
    blocks = (merged(seeds[first : first + 64], *rule) for first in range(0, len(seeds), 64))
    return merged([one for block in blocks for one in block], *rule)


def forward_backward(likelihoods, restarts, shares):
    """Each piece's posterior, and how often each voice is drawn."""
    steps = [(1 - chance) * np.eye(len(shares)) + chance * shares for chance in restarts]
    forward, backward, draws = [shares], np.ones(len(shares)), 0
    for step, likelihood in zip(steps, likelihoods, strict=True):
        joint = forward[-1] @ step * likelihood
        forward.append(joint / joint.sum())
    posteriors = np.empty_like(likelihoods)
    for t in reversed(range(len(steps))):
        posteriors[t] = forward[t + 1] * backward
        onward = likelihoods[t] * backward / (forward[t] @ steps[t] @ likelihoods[t])
        draws += restarts[t] * shares * onward
        backward = steps[t] @ onward
    return posteriors, draws


def relabelled(places, weights, pauses, clusters):
    restarts = np.r_[1, np.minimum(0.01 + 1.5 * pauses[1:], 0.6)]
    sums, totals = (
        np.array([vars(one)[name] for one in clusters]) for name in ("places", "weight")
    )
    draws = np.ones(len(clusters))
    for _ in range(5):
        variances = 1 / (1 / BETWEEN + totals[:, None])
        gaps = ((places[:, None] - variances * sums) ** 2 + variances).sum(axis=2)
        logs = -0.3 * weights[:, None] * (gaps - gaps.min(axis=1, keepdims=True)) / 2
        shares = np.maximum(draws / draws.sum(), 1e-6)
        posteriors, draws = forward_backward(np.exp(logs.clip(-20)), restarts, shares)
        before, sums, totals = totals, (posteriors.T * weights) @ places, weights @ posteriors
        if (abs(totals - before) < 0.02 + 0.002 * before).all():
            break
    return posteriors.argmax(axis=1)


def slow_labels(places, weights, pauses, expected):
    """For pieces that repeat nothing."""
    clusters = first_guess(places, weights, pauses, expected)
    while (count := len(clusters)) > 1:
        labels = relabelled(places, weights, pauses, clusters)
        begins = np.diff(labels, prepend=-1) != 0
        owned = labels == np.arange(count)[:, None]
        clusters = [
            Cluster(own * weights @ places, own @ weights, begins[own].sum()) for own in owned
        ]
        clusters = [one for one in clusters if one.weight >= 0.7]
        if expected:
            clusters = merged(clusters, lambda _: -np.inf, expected)
        else:
            clusters = merged(clusters, prior, 1, lasting=0.07, most_turns=5.5)
        if len(clusters) == count:
            return labels
    return np.zeros(len(places), dtype=int)


def drawn_pieces(seed, voices, turns, apart=1.0):
    """From the model itself. Returns places, weights and pauses, and then each piece's voice."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, apart * np.sqrt(BETWEEN), (voices, 32))
    truth = (rng.permutation(turns) % voices).repeat(rng.integers(8, 20, turns))
    weights = rng.uniform(0.1, 0.25, len(truth))
    places = centres[truth] + rng.normal(size=(len(truth), 32)) * np.sqrt(0.5 / weights[:, None])
    return (places, weights, rng.choice([0, 0, 0.1, 0.5], len(truth))), truth


@settings(max_examples=8)
@given(
    st.integers(0, 999), st.integers(1, 5), st.sampled_from([0.6, 1]), st.sampled_from([0, 0, 2])
)
def test_labels_match_the_reference(seed, voices, apart, expected):
    pieces, _ = drawn_pieces(seed, voices, 2 * voices, apart)
    found = _core.label_pieces(*pieces, BETWEEN, expected)
    np.testing.assert_array_equal(found, slow_labels(*pieces, expected))


def test_labels_match_the_reference_with_more_voices_than_a_vector_holds():
    pieces, _ = drawn_pieces(0, 18, 36)
    np.testing.assert_array_equal(_core.label_pieces(*pieces, BETWEEN), slow_labels(*pieces, 0))


@pytest.mark.parametrize(("voices", "turns"), [(1, 1), (1, 900), (2, 900), (9, 27), (70, 280)])
def test_the_models_own_voices_are_found(voices, turns):
    pieces, truth = drawn_pieces(0, voices, turns)
    found = _core.label_pieces(*pieces, BETWEEN)
    commonest = [np.bincount(truth[found == label]).argmax() for label in range(found.max() + 1)]
    assert sorted(commonest) == list(range(voices))
    assert np.mean(np.take(commonest, found) == truth) > 0.98


def test_repeats_are_no_further_evidence():
    pieces, _ = drawn_pieces(1, 2, 2, apart=0.5)
    again, longer = (
        [np.concatenate([one] * 30) for one in pieces],
        drawn_pieces(1, 2, 60, apart=0.5)[0],
    )
    counts = [_core.label_pieces(*one, BETWEEN).max() + 1 for one in (pieces, again, longer)]
    assert counts == [1, 1, 2]


@given(
    st.integers(0, 60),
    st.sampled_from([0, 1e3]),
    st.sampled_from([1e-6, 10]),
    st.sampled_from([0, 3, 2**63]),
)
def test_any_pieces_get_labels(count, size, weight, expected):
    rng = np.random.default_rng(count)
    pieces = (
        rng.uniform(-size, size, (count, 32)),
        np.full(count, weight),
        rng.choice([0, np.inf], count),
    )
    found = _core.label_pieces(*pieces, BETWEEN, expected)
    assert len(found) == count and (found >= 0).all() and (found < count).all()


def test_points_average_runs_of_voiced_frames_in_fours(low_samples):
    heard = frames_of(low_samples)
    rows = np.flatnonzero(heard.f0 > 0)[:16]
    levels, f0, periodicity = heard.levels[rows], heard.f0[rows], heard.periodicity[rows]
    # The first point is too far from the others to be their neighbour.
    index = np.arange(16) + 60 * (np.arange(16) > 5)
    frames = made_frames(16, index=index, levels=levels, f0=f0, periodicity=periodicity)
    voiced = np.array([1, 1, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 0, 0], dtype=bool)
    points, firsts = _core.voice_points(_core.Speech(frames, 0, voiced))
    assert firsts.tolist() == [0, 8, 12]
    means = np.array(
        [
            [*levels[own].mean(axis=0), np.log(f0[own].mean()), periodicity[own].mean()]
            for own in (slice(0, 4), slice(8, 12), slice(12, 14))
        ]
    )
    compared = np.c_[means[:, :32].reshape(3, 16, 2).mean(axis=2), means[:, 40]]
    gaps = compared - [compared[0], *[compared[1:].mean(axis=0)] * 2]
    np.testing.assert_allclose(points, np.c_[means, gaps], atol=1e-4)


def test_pieces_match_the_reference(low_samples):
    rng = np.random.default_rng(0)
    layers = [rng.normal(0, 0.05, shape) for shape in [(60, 96), (97, 64), (65, 32)]]
    projection = rng.normal(size=(32, 31))
    speech = _core.find_speech(frames_of(low_samples))
    places, weights, _, firsts = _core.VoiceNetwork(layers, projection, BETWEEN).pieces(speech)

    values, rows = _core.voice_points(speech)
    values[:, :40] = np.maximum(values[:, :40] - values[:, 4:28].mean(axis=1, keepdims=True), -35)
    for layer in layers:
        outputs = values @ layer[:-1] + layer[-1]
        values = outputs.clip(0)
    directions = outputs[:, :31] / np.linalg.norm(outputs[:, :31], axis=1, keepdims=True)
    owned = firsts.searchsorted(rows, "right") - 1 == np.arange(len(firsts))[:, None]
    assert set(owned.sum(axis=1)) <= {1, 2, 3, 4, 5, 6}
    shares = owned * (expit(outputs[:, 31]) + 1e-3)
    means = shares @ directions / shares.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(weights, shares.sum(axis=1) / 24, atol=1e-4)
    np.testing.assert_allclose(places[:, :31], means @ projection[:-1] + projection[-1], atol=3e-3)


@pytest.mark.parametrize("shapes", [[], [(59, 32)], [(60, 40), (40, 32)], [(60, 64)]])
def test_a_network_of_the_wrong_shape_is_refused(shapes):
    with pytest.raises(ValueError, match="layer"):
        _core.VoiceNetwork([np.ones(shape) for shape in shapes], np.ones((32, 31)), BETWEEN)


def scored(blocks, voices=0, **options):
    """Each voice's score and turns, and how many more voiced frames its passages have than it."""
    model = load_model().core
    scorer, passages = _core.Scorer(model, voices, [], True, **options), []
    for block in blocks:
        ready, found = scorer.push(block, 0.0 if block is blocks[-1] else None)
        passages += ready
    return [
        (
            model.figures(sums)["femininity"],
            turns,
            sum(passages[n].speech.voiced.sum() for n in own) - sums.voiced_frames,
        )
        for sums, turns, own in found
    ]


@pytest.mark.parametrize("sided", [False, True])
@pytest.mark.parametrize("voices", [0, 2])
def test_the_voices_of_sections_are_linked(low_samples, high_samples, voices, sided):
    turns = [low_samples] * 9 + [low_samples, high_samples] * 5 + [high_samples] * 6
    gains = [[1, 1, 0.1] if one is low_samples else [1, 0.1, 1] for one in turns]
    blocks = [
        np.outer(np.float32(gain), one) if sided else one.copy()
        for gain, one in zip(gains, turns, strict=True)
    ]
    whole, linked = scored(blocks, voices), scored(blocks, voices, section_frames=1)
    assert len(whole) == 2
    for (score, turns, surplus), (linked_score, linked_turns, also) in zip(
        whole, linked, strict=True
    ):
        assert linked_score == pytest.approx(score, abs=0.03)
        np.testing.assert_allclose(linked_turns, turns, atol=50)
        assert surplus == also == 0


def test_a_section_is_let_go_before_the_take_ends(low_samples, high_samples):
    scorer = _core.Scorer(load_model().core, 0, [], True, section_frames=6000)
    blocks, pushed, released = [low_samples, high_samples] * 30, 0, 0
    for block in blocks:
        ready, _ = scorer.push(block, None)
        pushed += len(block) / 160
        released += sum(passage.speech.voiced.sum() for passage in ready)
    ready, _ = scorer.push(low_samples[:0], 0.0)
    held = sum(passage.speech.voiced.sum() for passage in ready)
    assert pushed > 50_000 and released > 3 * held > 0


def test_a_scorer_that_has_ended_takes_no_more(low_samples):
    scorer = _core.Scorer(load_model().core, 0, [], False)
    scorer.push(low_samples, 0.0)
    with pytest.raises(ValueError, match="ended"):
        scorer.push(low_samples, 0.0)
