// Run-time choice among the instruction sets that the kernels were compiled for.
#pragma once

namespace femcore {

enum class Level { kBaseline, kAvx2, kAvx512 };

// "baseline" ("neon" on aarch64, where NEON is the baseline), "avx2" or "avx512".
const char* level_name(Level level);

// The widest level that this processor runs. It also runs every level before that one.
Level widest_level();

// The widest level, unless the environment variable FEMCORE_SIMD names another.
Level active_level();

// Whether AVX-512 here multiplies and adds 16-bit values in one step. It changes no result.
bool has_vnni();

}  // namespace femcore

// Declares `name()`, which returns the active level's table of kernels. The matching
// *_kernels.cpp defines `const Table name##_table` inside namespace femcore::FEMCORE_LEVEL.
#define FEMCORE_LEVEL_TABLE(level, Table, name) \
  namespace level {                             \
  extern const Table name##_table;              \
  }

#ifdef __x86_64__
#define FEMCORE_DECLARE_KERNELS(Table, name)                 \
  FEMCORE_LEVEL_TABLE(baseline, Table, name)                 \
  FEMCORE_LEVEL_TABLE(avx2, Table, name)                     \
  FEMCORE_LEVEL_TABLE(avx512, Table, name)                   \
  inline const Table& name() {                               \
    const Level level = active_level();                      \
    return level == Level::kAvx512 ? avx512::name##_table    \
           : level == Level::kAvx2 ? avx2::name##_table      \
                                   : baseline::name##_table; \
  }
#else
#define FEMCORE_DECLARE_KERNELS(Table, name) \
  FEMCORE_LEVEL_TABLE(baseline, Table, name) \
  inline const Table& name() { return baseline::name##_table; }
#endif
