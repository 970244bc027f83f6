// Asks the processor what it can run. Not with __builtin_cpu_supports, which needs a run-time
// library that clang-cl does not link.
#pragma once

#include "simd/dispatch.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace femcore {

inline Level detect_level() {
#ifdef __x86_64__
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a, b, c, d;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA)) {
    return Level::kBaseline;
  }
  // The operating system must also save the wider registers when it switches threads.
  constexpr unsigned kYmmState = 0x06, kZmmState = 0xe6;
  unsigned saved;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (has(saved, kYmmState) && __get_cpuid_count(7, 0, &a, &b, &c, &d) && has(b, bit_AVX2)) {
    const bool avx512 = has(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
    return avx512 && has(saved, kZmmState) ? Level::kAvx512 : Level::kAvx2;
  }
#endif
  return Level::kBaseline;
}

inline bool detect_vnni() {
#ifdef __x86_64__
  unsigned a, b, c, d;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (c & bit_AVX512VNNI);
#else
  return false;
#endif
}

}  // namespace femcore
