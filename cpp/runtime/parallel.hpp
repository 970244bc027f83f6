// The only use of OpenMP in the core.
#pragma once

#include <cstddef>
#include <functional>

namespace femcore {

// Long fits call this now and then, outside parallel loops. It throws to stop the fit.
using Poll = std::function<void()>;

// Threads that parallel_for will use: OpenMP's setting, but 1 in a forked child.
int thread_count();

// Runs task(0) .. task(count - 1) in any order, and rethrows an exception from any of them. For
// results that do not depend on the thread count, each task writes its own output, and the caller
// merges the outputs in index order.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace femcore
