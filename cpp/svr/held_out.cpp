#include "svr/held_out.hpp"

#include <atomic>
#include <chrono>
#include <limits>
#include <thread>

#include "svr/continuation.hpp"

namespace femcore::svr {

using std::size_t;

namespace {

// parallel_for, for tasks that take long: each gets a poll, and all stop when one throws. Only the
// calling thread may use the real poll, so it keeps polling until the other threads are done.
void interruptible_for(size_t count, const Poll& poll,
                       const std::function<void(size_t, const Poll&)>& task) {
  struct Stopped {};
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<size_t> next{0}, finished{0};
  std::atomic<bool> stopping{false};
  const Poll shared_poll = [&] {
    if (stopping) throw Stopped{};
    if (std::this_thread::get_id() == caller) poll();
  };
  parallel_for(thread_count(), [&](size_t) {
    try {
      while (finished < count) {
        shared_poll();
        if (const size_t index = next++; index < count) {
          task(index, shared_poll);
          ++finished;
        } else {
          std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
      }
    } catch (const Stopped&) {
    } catch (...) {
      stopping = true;
      throw;
    }
  });
}

}  // namespace

template <class T>
HeldOut predict_held_out(View<T> gram, const double* y,
                         const std::vector<std::vector<size_t>>& folds, const Options& options,
                         const Poll& poll) {
  std::vector<double> predictions(gram.rows, std::numeric_limits<double>::quiet_NaN());
  if (folds.empty()) return {predictions, true};
  KernelRows<T> kernel(gram);
  Solution full = cold_start(y, gram.rows);
  solve_in_stages(kernel, y, options, full, poll);
  full.steps = 0;

  std::atomic<bool> converged{true};
  interruptible_for(folds.size(), poll, [&](size_t index, const Poll& fold_poll) {
    Solution fold = full;
    solve(kernel, options, folds[index], fold, fold_poll);
    for (const size_t i : folds[index]) predictions[i] = y[i] - fold.residual[i] + fold.intercept;
    if (!fold.converged) converged = false;
  });
  return {predictions, converged};
}

template HeldOut predict_held_out(View<float>, const double*,
                                  const std::vector<std::vector<size_t>>&, const Options&,
                                  const Poll&);
template HeldOut predict_held_out(View<double>, const double*,
                                  const std::vector<std::vector<size_t>>&, const Options&,
                                  const Poll&);

}  // namespace femcore::svr
