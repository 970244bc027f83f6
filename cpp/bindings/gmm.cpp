#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>

#include "bindings/common.hpp"
#include "gmm/em.hpp"
#include "gmm/kmeans.hpp"
#include "gmm/statistics.hpp"

namespace femcore::bindings {
namespace {

// Squares of values up to this, summed over a tile, stay finite in single precision.
constexpr float kLargestValue = 1e16f;

FrameView view_frames(const Array<float>& frames, py::ssize_t dimensions) {
  check(frames, "frames", {kAnySize, dimensions});
  require(frames.shape(1) > 0, "frames must have at least one column");
  const float* values = frames.data();
  require(range_kernels().all_within(values, frames.size(), kLargestValue),
          "frames hold values beyond 1e16: rescale them");
  return {values, static_cast<std::size_t>(frames.shape(0)),
          static_cast<std::size_t>(frames.shape(1))};
}

void require_enough(FrameView frames, py::ssize_t components) {
  require(components > 0, "a mixture needs at least one component");
  require(frames.count >= static_cast<std::size_t>(components),
          "too few frames: " + std::to_string(frames.count) + " for " + std::to_string(components) +
              " components");
}

std::vector<double> to_vector(const Array<double>& array) {
  return {array.data(), array.data() + array.size()};
}

bool none_negative(const Array<double>& array) {
  return std::all_of(array.data(), array.data() + array.size(), [](double x) { return x >= 0; });
}

MixtureParameters to_parameters(const Array<double>& weights, const Array<double>& means,
                                const Array<double>& variances) {
  check(weights, "weights", {kAnySize});
  check(means, "means", {weights.size(), kAnySize});
  check(variances, "variances", {weights.size(), means.shape(1)});
  require(means.size() > 0, "a mixture needs at least one component and one dimension");
  MixtureParameters parameters{to_vector(weights), to_vector(means), to_vector(variances)};
  double total = 0;
  for (const double weight : parameters.weights) total += weight;
  require(none_negative(weights) && std::abs(total - 1) < 1e-4,
          "weights must be at least 0 and sum to 1");
  require(none_negative(variances), "variances must not be negative");
  return parameters;
}

std::vector<py::ssize_t> shape_of(const MixtureParameters& parameters) {
  return {static_cast<py::ssize_t>(parameters.components()),
          static_cast<py::ssize_t>(parameters.dimensions())};
}

py::tuple to_tuple(const MixtureParameters& parameters) {
  const auto shape = shape_of(parameters);
  return py::make_tuple(to_array(parameters.weights, {shape[0]}), to_array(parameters.means, shape),
                        to_array(parameters.variances, shape));
}

Mixture make_mixture(const Array<double>& weights, const Array<double>& means,
                     const Array<double>& variances) {
  MixtureParameters parameters = to_parameters(weights, means, variances);
  for (std::size_t i = 0; i < parameters.means.size(); ++i) {
    require(parameters.variances[i] >= 1e-36 && parameters.variances[i] <= 1e36 &&
                std::abs(parameters.means[i]) <= 2 * kLargestValue,
            "variances must be positive, and means and variances must fit single precision");
  }
  return Mixture(std::move(parameters));
}

template <bool kPosteriors>
Array<float> evaluate(const Mixture& mixture, const Array<float>& frames) {
  const auto shape = shape_of(mixture.parameters());
  const FrameView view = view_frames(frames, shape[1]);
  Array<float> log_likelihoods(frames.shape(0));
  Array<float> posteriors({kPosteriors ? frames.shape(0) : 0, shape[0]});
  float* posteriors_out = kPosteriors ? posteriors.mutable_data() : nullptr;
  float* log_likelihoods_out = log_likelihoods.mutable_data();
  {
    py::gil_scoped_release released;
    mixture.evaluate(view, posteriors_out, log_likelihoods_out, signal_poll());
  }
  return kPosteriors ? posteriors : log_likelihoods;
}

py::tuple statistics(const Mixture& mixture, const Array<float>& frames) {
  const auto shape = shape_of(mixture.parameters());
  const FrameView view = view_frames(frames, shape[1]);
  Statistics result;
  {
    py::gil_scoped_release released;
    result = collect_statistics(mixture, view, Moments::kFirst, signal_poll());
  }
  return py::make_tuple(to_array(result.counts, {shape[0]}), to_array(result.sums, shape),
                        result.log_likelihood);
}

Array<double> adapted_means(const Mixture& mixture, const Array<double>& counts,
                            const Array<double>& sums, double relevance) {
  const auto shape = shape_of(mixture.parameters());
  check(counts, "counts", {shape[0]});
  check(sums, "sums", shape);
  require(none_negative(counts), "counts must not be negative");
  require(relevance > 0 && std::isfinite(relevance), "relevance must be positive and finite");
  return to_array(adapt_means(mixture.parameters(), counts.data(), sums.data(), relevance), shape);
}

py::tuple start_from_kmeans(const Array<float>& frames, py::ssize_t components,
                            std::uint64_t seed) {
  const FrameView view = view_frames(frames, kAnySize);
  require_enough(view, components);
  MixtureParameters start;
  {
    py::gil_scoped_release released;
    start = kmeans_start(view, components, seed, signal_poll());
  }
  return to_tuple(start);
}

py::tuple run_em(const Array<float>& frames, const Array<double>& weights,
                 const Array<double>& means, const Array<double>& variances, int max_iter,
                 double tol, double variance_floor) {
  MixtureParameters start = to_parameters(weights, means, variances);
  const FrameView view = view_frames(frames, means.shape(1));
  require_enough(view, weights.size());
  require(max_iter >= 0, "max_iter must be at least 0");
  require(tol >= 0, "tol must be at least 0");
  require(variance_floor >= 1e-9 && variance_floor <= 1, "variance_floor must be 1e-9 to 1");
  EmResult result;
  {
    py::gil_scoped_release released;
    result = fit_em(view, std::move(start), {max_iter, tol, variance_floor}, signal_poll());
  }
  return py::make_tuple(to_tuple(result.parameters), result.log_likelihoods, result.revivals,
                        result.converged);
}

}  // namespace

void bind_gmm(py::module_& module) {
  using namespace pybind11::literals;
  py::class_<Mixture, std::shared_ptr<Mixture>>(module, "Mixture")
      .def(py::init(&make_mixture), "weights"_a, "means"_a, "variances"_a)
      .def("log_likelihoods", &evaluate<false>, "frames"_a)
      .def("posteriors", &evaluate<true>, "frames"_a)
      .def("statistics", &statistics, "frames"_a)
      .def("adapted_means", &adapted_means, "counts"_a, "sums"_a, "relevance"_a);
  module.def("kmeans_start", &start_from_kmeans, "frames"_a, "components"_a, "seed"_a);
  module.def("fit_em", &run_em, "frames"_a, "weights"_a, "means"_a, "variances"_a, py::kw_only(),
             "max_iter"_a, "tol"_a, "variance_floor"_a);
}

}  // namespace femcore::bindings
