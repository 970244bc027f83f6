// What every binding shares: array types, checks and Ctrl-C.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <chrono>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/parallel.hpp"
#include "simd/range_kernels.hpp"

namespace femcore::bindings {

namespace py = pybind11;

// Any other layout or type is copied into this one.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Raises ValueError.
inline void require(bool condition, const std::string& message) {
  if (!condition) throw std::invalid_argument(message);
}

inline constexpr py::ssize_t kAnySize = -1;

inline void check_shape(const py::array& array, const std::string& name,
                        const std::vector<py::ssize_t>& shape) {
  bool fits = array.ndim() == static_cast<py::ssize_t>(shape.size());
  for (std::size_t axis = 0; fits && axis < shape.size(); ++axis) {
    fits = shape[axis] == kAnySize || shape[axis] == array.shape(axis);
  }
  if (!fits) {
    std::string wanted;
    for (const py::ssize_t size : shape) {
      wanted += (wanted.empty() ? "" : ", ") + (size == kAnySize ? "any" : std::to_string(size));
    }
    throw std::invalid_argument(name + " must have shape (" + wanted + "), not " +
                                std::string(py::str(array.attr("shape"))));
  }
}

// Checks the shape, and that every value is finite.
template <class T>
void check(const Array<T>& array, const std::string& name, const std::vector<py::ssize_t>& shape) {
  check_shape(array, name, shape);
  const T* values = array.data();
  constexpr T kLargest = std::numeric_limits<T>::max();
  int finite = 1;  // No early exit, so that the loop vectorises.
  if constexpr (std::is_same_v<T, float>) {
    finite = range_kernels().all_within(values, array.size(), kLargest);
  } else {
    for (py::ssize_t i = 0, size = array.size(); i < size; ++i) {
      finite &= (values[i] >= -kLargest) & (values[i] <= kLargest);
    }
  }
  if (!finite) throw std::invalid_argument(name + " contains NaN or infinity");
}

inline bool all_between(const Array<float>& array, float low, float high) {
  int within = 1;
  for (const float *value = array.data(), *end = value + array.size(); value < end; ++value) {
    within &= (*value >= low) & (*value <= high);
  }
  return within;
}

template <class T, class Allocator>
Array<T> to_array(const std::vector<T, Allocator>& values, std::vector<py::ssize_t> shape) {
  return Array<T>(std::move(shape), values.data());
}

// Lets Python handle signals while a fit runs without the GIL. It takes the GIL only every 50 ms,
// since other threads may be holding it.
inline Poll signal_poll() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()]() mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50)) return;
    py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    last = Clock::now();
  };
}

}  // namespace femcore::bindings
