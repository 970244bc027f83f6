#include "voices/tracker.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace femcore::voices {
namespace {

using std::size_t;

constexpr float kFar = std::numeric_limits<float>::max();
// Separations that are enough where more is known: the number of voices, or separate channels.
constexpr float kIfExpected = 0.6f, kIfOnTwoSides = 0.33f;

std::vector<Vector> means_of(const std::vector<Profile>& voices) {
  std::vector<Vector> means;
  for (const Profile& voice : voices) means.push_back(voice.mean());
  return means;
}

}  // namespace

std::vector<int> Tracker::label(Points points, int channel) {
  if (points.size() == 0) return {};
  repeats_[channel].mark(points);
  std::vector<int> own;
  std::vector<Profile> earlier;
  for (size_t track = 0; track < tracks_.size(); ++track) {
    if (tracks_[track].channel != channel) continue;
    own.push_back(static_cast<int>(track));
    earlier.push_back(tracks_[track].profile);
  }
  if (earlier.empty()) earlier.emplace_back();
  Labelling labelling = fit_labels(points, earlier, means_of(earlier));
  while (labelling.voices.size() < kMostVoices && add_voice(points, earlier, labelling)) continue;

  for (size_t k = 0; k < labelling.voices.size(); ++k) {
    if (k == own.size()) {
      own.push_back(static_cast<int>(tracks_.size()));
      tracks_.emplace_back();
    }
    tracks_[own[k]] = {labelling.voices[k], channel};
  }
  std::vector<int> labels(points.size());
  for (size_t t = 0; t < points.size(); ++t) labels[t] = own[labelling.labels[t]];
  return labels;
}

bool Tracker::add_voice(const Points& points, const std::vector<Profile>& earlier,
                        Labelling& labelling) const {
  const size_t known = labelling.voices.size();
  float best = expected_ == 0 ? 1 : static_cast<int>(known) < expected_ ? 0 : kIfExpected;
  Labelling chosen;
  for (size_t voice = 0; voice < known; ++voice) {
    for (const Vector& seed : seeds(points, labelling, voice)) {
      std::vector<Vector> means = means_of(labelling.voices);
      means.push_back(seed);
      Labelling tried = fit_labels(points, earlier, std::move(means));
      float least = kFar;
      for (size_t k = 0; k < known; ++k) {
        // A scrap of an earlier passage must not keep every later voice out.
        if (tried.voices[k].weight < kLeastWeight && k < earlier.size() && earlier[k].weight > 0) {
          continue;
        }
        least = std::min(least, separation(tried.voices[k], tried.voices[known], Stage::kTracking));
      }
      if (least > best && tried.voices[known].weight >= kLeastWeight) {
        best = least;
        chosen = std::move(tried);
      }
    }
  }
  if (chosen.voices.empty()) return false;
  labelling = std::move(chosen);
  return true;
}

std::vector<std::vector<int>> Tracker::voices(const std::vector<float>& resonances) const {
  std::vector<Track> voices = tracks_;
  std::vector<std::vector<int>> members;
  for (size_t track = 0; track < tracks_.size(); ++track) {
    voices[track].profile.resonance = resonances[track] * voices[track].profile.weight;
    members.push_back({static_cast<int>(track)});
  }
  while (voices.size() > 1) {
    size_t kept = 0, merged = 0;
    float least = kFar;
    for (size_t b = 1; b < voices.size(); ++b) {
      for (size_t a = 0; a < b; ++a) {
        float apart = separation(voices[a].profile, voices[b].profile, Stage::kFinal);
        if (std::minmax(voices[a].channel, voices[b].channel) == std::minmax(1, 2))
          apart /= kIfOnTwoSides;
        if (apart < least) std::tie(least, kept, merged) = std::tuple(apart, a, b);
      }
    }
    if (expected_ == 0 ? least > 1 : static_cast<int>(voices.size()) <= expected_) break;
    if (voices[merged].profile.weight > voices[kept].profile.weight) {
      voices[kept].channel = voices[merged].channel;
    }
    voices[kept].profile.merge(voices[merged].profile);
    members[kept].insert(members[kept].end(), members[merged].begin(), members[merged].end());
    voices.erase(voices.begin() + merged);
    members.erase(members.begin() + merged);
  }
  return members;
}

}  // namespace femcore::voices
