#pragma once

#include <cmath>
#include <cstdint>

#include "base/linalg.hpp"

namespace ridgepursuit {

/// SplitMix64. The standard library's distributions differ between platforms; these do not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31U);
  }
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }
  Index below(Index bound) { return static_cast<Index>(uniform() * static_cast<double>(bound)); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(6.283185307179586 * uniform());
  }
  Matrix normal(Index rows, Index cols) {
    Matrix values(rows, cols);
    for (Index i = 0; i < values.size(); ++i) values(i) = normal();
    return values;
  }

 private:
  std::uint64_t state_;
};

}  // namespace ridgepursuit
