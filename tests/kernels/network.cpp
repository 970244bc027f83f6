#include <algorithm>

#include "check.hpp"
#include "network/dense.hpp"

using namespace femcore;

// Against the same two layers in double precision.
void check_network() {
  constexpr int kRows = 53, kSizes[] = {37, 70, 5};
  const std::vector<double> inputs = random_values(kRows * kSizes[0], -1, 1);
  std::vector<double> values = inputs;
  DenseNetwork network;
  for (int layer = 0; layer < 2; ++layer) {
    const int size = kSizes[layer], units = kSizes[layer + 1];
    const std::vector<double> weights = random_values((size + 1) * units, -0.3, 0.3);
    network.add_layer(as<float>(weights).data(), size, units);
    std::vector<double> outputs;
    for (int row = 0; row < kRows; ++row) {
      for (int unit = 0; unit < units; ++unit) {
        double sum = weights[size * units + unit];
        for (int i = 0; i < size; ++i) sum += values[row * size + i] * weights[i * units + unit];
        outputs.push_back(layer == 0 ? std::max(sum, 0.0) : sum);
      }
    }
    values = outputs;
  }

  std::vector<double> found;
  network.run(
      kRows,
      [&](std::size_t row, float* in) { std::copy_n(&inputs[row * kSizes[0]], kSizes[0], in); },
      [&](std::size_t, const float* out) { found.insert(found.end(), out, out + kSizes[2]); });
  expect_near("dense network", found, values, 1e-3);
}
