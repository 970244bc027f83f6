#include "simd/range_kernels.hpp"

#include "simd/vec.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

// Magnitudes compare as their bits do, and NaN's bits are the highest.
template <class Visit>
bool visit_within(const float* values, std::size_t count, float limit, Visit visit) {
  IntVec highest{};
  const auto step = [&](std::size_t i, std::size_t size) {
    Vec value{};
    __builtin_memcpy(&value, values + i, size * sizeof(float));
    const IntVec bits = (IntVec)abs(value);
    highest = bits > highest ? bits : highest;
    visit(value, i, size);
  };
  std::size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) step(i, kLanes);
  if (i < count) step(i, count - i);
  const IntVec beyond = highest > (IntVec)splat(limit);
  int any = 0;
  for (int lane = 0; lane < kLanes; ++lane) any |= beyond[lane];
  return any == 0;
}

bool all_within(const float* values, std::size_t count, float limit) {
  return visit_within(values, count, limit, [](Vec, std::size_t, std::size_t) {});
}

bool tame(const float* values, std::size_t count, float least, float largest, float* out) {
  return visit_within(values, count, __FLT_MAX__, [=](Vec value, std::size_t i, std::size_t size) {
    const Vec tamed =
        abs(value) >= least ? min(max(value, splat(-largest)), splat(largest)) : Vec{};
    __builtin_memcpy(out + i, &tamed, size * sizeof(float));
  });
}

}  // namespace

const RangeKernels range_kernels_table{all_within, tame};

}  // namespace femcore::FEMCORE_LEVEL
