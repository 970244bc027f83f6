#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include "bindings/common.hpp"
#include "svr/fit.hpp"
#include "svr/held_out.hpp"
#include "svr/svr_kernels.hpp"

namespace femcore::bindings {
namespace {

using std::size_t;
using svr::View;

// With inputs inside these limits, no product in the solver overflows.
constexpr double kLargestValue = 1e30;
constexpr double kLargestKernelValue = 1e70;

template <class Work>
auto without_gil(const Work& work) {
  const Poll poll = signal_poll();
  py::gil_scoped_release released;
  return work(poll);
}

// Calls `use` with the array as float32 if it is that already, and as float64 otherwise.
template <class Use>
py::object in_own_precision(const py::array& array, const Use& use) {
  if (py::isinstance<py::array_t<float>>(array)) return use(Array<float>(array));
  return use(Array<double>(array));
}

template <class T>
View<T> matrix(const Array<T>& array, const std::string& name, double limit) {
  require(array.ndim() == 2, name + " must have two dimensions, rows and columns, not shape " +
                                 std::string(py::str(array.attr("shape"))));
  const View<T> view{array.data(), static_cast<size_t>(array.shape(0)),
                     static_cast<size_t>(array.shape(1))};
  require(view.rows > 0 && view.columns > 0, name + " is empty");
  const T largest = static_cast<T>(std::min<double>(limit, std::numeric_limits<T>::max()));
  const bool within = without_gil([&](const Poll& poll) {
    for (size_t i = 0; i < view.rows; ++i) {
      if (i % 64 == 0) poll();
      if (!svr_loops<T>().within(view.row(i), view.columns, largest)) return false;
    }
    return true;
  });
  if (!within) check(array, name, {kAnySize, kAnySize});
  require(within, name + " has values so large that they would overflow: scale it down");
  return view;
}

template <class T>
View<T> gram_view(const Array<T>& array) {
  const View<T> gram = matrix(array, "the Gram matrix", kLargestKernelValue);
  require(gram.rows == gram.columns, "the Gram matrix must be square, not of shape " +
                                         std::string(py::str(array.attr("shape"))));
  // A few columns are enough to catch a matrix that is something else.
  for (size_t j = 0; j < gram.rows; j += gram.rows / 8 + 1) {
    for (size_t i = 0; i < gram.rows; ++i) {
      const double here = gram.row(i)[j], there = gram.row(j)[i];
      const double scale = std::abs(here) + std::abs(gram.row(i)[i]) + std::abs(gram.row(j)[j]);
      if (std::abs(here - there) > 1e-4 * scale) require(false, "the Gram matrix is not symmetric");
    }
  }
  return gram;
}

const double* column(const Array<double>& array, const std::string& name, size_t size) {
  check(array, name, {static_cast<py::ssize_t>(size)});
  require(svr_loops<double>().within(array.data(), size, kLargestValue),
          name + " has values so large that they would overflow: scale it down");
  return array.data();
}

void check_parameter(const std::string& name, double value, bool may_be_zero) {
  require((may_be_zero ? value >= 0 : value > 0) && value <= kLargestValue,
          name + " must be " + (may_be_zero ? "at least" : "above") + " 0 and at most 1e30, not " +
              std::string(py::str(py::float_(value))));
}

svr::Options make_options(double c, double epsilon, double tol, double cache_size,
                          std::int64_t max_iter) {
  check_parameter("C", c, false);
  check_parameter("epsilon", epsilon, true);
  check_parameter("tol", tol, false);
  check_parameter("cache_size", cache_size, false);
  require(max_iter >= -1, "max_iter must be at least -1, not " + std::to_string(max_iter));
  svr::Options options;
  options.c = c;
  options.epsilon = epsilon;
  options.tol = tol;
  if (max_iter >= 0) options.max_steps = max_iter;
  const double most_bytes = static_cast<double>(std::numeric_limits<size_t>::max() / 2);
  options.cache_bytes = static_cast<size_t>(std::min(cache_size * (1 << 20), most_bytes));
  return options;
}

Array<double> to_vector(const std::vector<double>& values) {
  return to_array(values, {static_cast<py::ssize_t>(values.size())});
}

py::object fit(const std::string& kernel, const py::array& x, const Array<double>& y,
               const std::optional<Array<double>>& start, double gamma,
               const svr::Options& options) {
  const bool precomputed = kernel == "precomputed";
  require(precomputed || kernel == "linear" || kernel == "rbf",
          "kernel must be 'linear', 'rbf' or 'precomputed', not '" + kernel + "'");
  return in_own_precision(x, [&](const auto& array) -> py::object {
    const auto view = precomputed ? gram_view(array) : matrix(array, "X", kLargestValue);
    require(gamma >= 0 && std::isfinite(gamma), "gamma must be finite and at least 0");
    const double* targets = column(y, "y", view.rows);
    const std::vector<double> zeros(view.rows);
    const double* beta = start ? column(*start, "start", view.rows) : zeros.data();
    std::vector<double> weights;
    const svr::Solution solution = without_gil([&](const Poll& poll) {
      if (precomputed) return svr::fit_precomputed(view, targets, beta, options, poll);
      if (kernel == "rbf") return svr::fit_rbf(view, targets, beta, gamma, options, poll);
      return svr::fit_linear(view, targets, beta, options, weights, poll);
    });
    return py::make_tuple(to_vector(solution.beta), solution.intercept, to_vector(weights),
                          solution.steps, solution.converged);
  });
}

Array<double> predict_rbf(const Array<double>& support, const Array<double>& beta, double gamma,
                          const Array<double>& x) {
  const View<double> known = matrix(support, "the support vectors", kLargestValue);
  const View<double> rows = matrix(x, "X", kLargestValue);
  require(rows.columns == known.columns, "X and the support vectors differ in their columns");
  const double* weights = column(beta, "beta", known.rows);
  return to_vector(without_gil(
      [&](const Poll& poll) { return svr::predict_rbf(known, weights, gamma, rows, poll); }));
}

py::object predict_linear(const Array<double>& weights, const py::array& x) {
  return in_own_precision(x, [&](const auto& array) -> py::object {
    using T = typename std::decay_t<decltype(array)>::value_type;
    const View<T> rows = matrix(array, "X", kLargestKernelValue);
    check(weights, "weights", {static_cast<py::ssize_t>(rows.columns)});
    const double* values = weights.data();
    return to_vector(without_gil([&](const Poll&) {
      std::vector<double> sums(rows.rows);
      for (size_t i = 0; i < rows.rows; ++i) {
        sums[i] = svr_loops<T>().dot(values, rows.row(i), rows.columns);
      }
      return sums;
    }));
  });
}

template <class T, class In>
py::object gram_as(View<In> x) {
  Array<T> gram({x.rows, x.rows});
  T* out = gram.mutable_data();
  without_gil([&](const Poll& poll) {
    svr::Features<T>(x, std::vector<double>(x.columns), std::nullopt).kernel_matrix(out, poll);
  });
  return std::move(gram);
}

py::object gram(const py::array& x) {
  return in_own_precision(x, [](const auto& array) {
    const auto view = matrix(array, "X", kLargestValue);
    if constexpr (sizeof(*view.values) == sizeof(float)) {
      if (without_gil([&](const Poll&) { return svr::floats_hold_products(view); })) {
        return gram_as<float>(view);
      }
    }
    return gram_as<double>(view);
  });
}

py::object held_out(const py::array& gram, const Array<double>& y,
                    const Array<std::int64_t>& groups, const std::vector<std::int64_t>& wanted,
                    const svr::Options& options) {
  return in_own_precision(gram, [&](const auto& array) -> py::object {
    const auto view = gram_view(array);
    const double* targets = column(y, "y", view.rows);
    check(groups, "groups", {static_cast<py::ssize_t>(view.rows)});
    std::map<std::int64_t, std::vector<size_t>> rows_of;
    for (size_t i = 0; i < view.rows; ++i) rows_of[groups.data()[i]].push_back(i);
    require(rows_of.size() > 1, "leaving one group out needs at least two groups");
    std::vector<std::vector<size_t>> folds;
    for (const std::int64_t group : wanted) {
      const auto found = rows_of.find(group);
      require(found != rows_of.end(), "no row is in group " + std::to_string(group));
      if (!found->second.empty()) folds.push_back(std::exchange(found->second, {}));
    }
    const svr::HeldOut result = without_gil([&](const Poll& poll) {
      return svr::predict_held_out(view, targets, folds, options, poll);
    });
    return py::make_tuple(to_vector(result.predictions), result.converged);
  });
}

}  // namespace

void bind_svr(py::module_& module) {
  py::class_<svr::Options>(module, "SvrOptions")
      .def(py::init(&make_options), py::kw_only(), py::arg("C"), py::arg("epsilon"), py::arg("tol"),
           py::arg("cache_size") = 200.0, py::arg("max_iter") = -1);
  module.def("svr_fit", &fit);
  module.def("svr_predict_linear", &predict_linear);
  module.def("svr_predict_rbf", &predict_rbf);
  module.def("svr_gram", &gram);
  module.def("svr_held_out", &held_out);
}

}  // namespace femcore::bindings
