#include "model/mother.hpp"

#include <cmath>

namespace ridgepursuit {

void Mother::evaluate(const double* t, double shift, Index n, double* value, double* slope) const {
  constexpr Index kChunk = 128;
  using Chunk = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kChunk, 1>;
  // Beyond this reach psi is constant to rounding; the clip avoids overflow and slow subnormal numbers.
  const double reach = is_sigmoid() ? 36 : 13;
  for (Index first = 0; first < n; first += kChunk) {
    const Index size = std::min(kChunk, n - first);
    const Chunk u = (Eigen::Map<const Array>(t + first, size) - shift).max(-reach).min(reach);
    Eigen::Map<Array> psi(value + first, size);
    Eigen::Map<Array> derivative(slope + first, size);
    if (is_sigmoid()) {
      psi = (1 + (-u).exp()).inverse();
      derivative = psi * (1 - psi);
      continue;
    }
    // The normalised recurrence: sqrt(m + 1) psi_{m+1} = u psi_m - sqrt(m) psi_{m-1} = -psi_m'.
    Chunk previous = (u.square() / -2).exp();
    psi = u * previous;
    for (int m = 1; m < order; ++m) {
      derivative = (u * psi - std::sqrt(m) * previous) * (1 / std::sqrt(m + 1));
      previous = psi;
      psi = derivative;
    }
    derivative = std::sqrt(order) * previous - u * psi;
  }
}

}  // namespace ridgepursuit
