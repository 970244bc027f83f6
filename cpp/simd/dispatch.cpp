#include "simd/dispatch.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "simd/cpu.hpp"

namespace femcore {
namespace {

Level choose_level() {
  const char* forced = std::getenv("FEMCORE_SIMD");
  if (forced == nullptr || *forced == '\0') return widest_level();
  std::string offered;
  for (int index = 0; index <= static_cast<int>(widest_level()); ++index) {
    const std::string name = level_name(static_cast<Level>(index));
    if (name == forced) return static_cast<Level>(index);
    offered += (index == 0 ? "" : ", ") + name;
  }
  throw std::invalid_argument("FEMCORE_SIMD is '" + std::string(forced) +
                              "', but this processor offers: " + offered);
}

}  // namespace

const char* level_name(Level level) {
  if (level == Level::kAvx512) return "avx512";
  if (level == Level::kAvx2) return "avx2";
#ifdef __aarch64__
  return "neon";
#else
  return "baseline";
#endif
}

Level widest_level() {
  static const Level level = detect_level();
  return level;
}

bool has_vnni() {
  static const bool found = detect_vnni();
  return found;
}

Level active_level() {
  static const Level level = choose_level();
  return level;
}

}  // namespace femcore
