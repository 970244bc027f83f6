// What is known of one voice, and whether two are different people.
#pragma once

#include "voices/directions.hpp"

namespace femcore::voices {

// Weighted sums over points, so profiles merge by addition.
struct Profile {
  Vector directions{};
  float weight = 0;
  float fresh_weight = 0;  // of the points that repeat nothing
  float log_f0 = 0;
  float resonance = 0;  // the log of the factor on its resonances; known only at the end
  int turns = 0;        // without repeats

  void merge(const Profile& other);
  Vector mean() const;
};

// A second of lively voice. Less is never a voice of its own.
inline constexpr float kLeastWeight = 25;

// While speech is still coming, two profiles get the benefit of the doubt: they can merge later.
enum class Stage { kTracking, kFinal };

// How far apart two profiles are, where 1 is as far as two parts of one person's speech get.
float separation(const Profile& a, const Profile& b, Stage stage);

}  // namespace femcore::voices
