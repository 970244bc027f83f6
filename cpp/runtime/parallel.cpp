#include "runtime/parallel.hpp"

#include <exception>

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <unistd.h>
#endif
#endif

namespace femcore {

#ifdef _OPENMP
namespace {

// A forked child inherits OpenMP's record of its threads but not the threads, and would wait for
// them for ever.
#ifdef _WIN32
bool forked() { return false; }
#else
const pid_t loading_process = getpid();
bool forked() { return getpid() != loading_process; }
#endif

}  // namespace

int thread_count() { return forked() ? 1 : omp_get_max_threads(); }
#else
int thread_count() { return 1; }
#endif

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
#ifdef _OPENMP
  if (count > 1 && thread_count() > 1) {
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
    for (std::ptrdiff_t index = 0; index < static_cast<std::ptrdiff_t>(count); ++index) {
      try {
        task(static_cast<std::size_t>(index));
      } catch (...) {
#pragma omp critical
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  for (std::size_t index = 0; index < count; ++index) task(index);
}

}  // namespace femcore
