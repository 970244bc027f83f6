// Aligned storage that is not initialised, so that pages never used cost nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/aligned.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace femcore::svr {

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : values_(AlignedAllocator<T>().allocate(size)), size_(size) {
#ifdef MADV_HUGEPAGE
    // Touching small pages for the first time would take a tenth of a fit.
    constexpr std::size_t kHugePage = 2 << 20;
    const auto start = reinterpret_cast<std::uintptr_t>(data());
    const std::uintptr_t first = round_up(start, kHugePage), end = start + size * sizeof(T);
    if (first + kHugePage <= end)
      madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
#endif
  }

  T* data() const { return values_.get(); }
  std::size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(T* values) const { AlignedAllocator<T>().deallocate(values, 0); }
  };
  std::unique_ptr<T, Free> values_;
  std::size_t size_ = 0;
};

}  // namespace femcore::svr
