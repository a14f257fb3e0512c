#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// The fixed function psi behind sigmoid and ridgelet terms.
struct Mother {
  /// 0 is the logistic sigmoid. Order m > 0 is He_m(t) exp(-t^2 / 2) / sqrt(m!),
  /// which is the m-th derivative of a Gaussian up to a constant.
  int order = 0;

  bool is_sigmoid() const { return order == 0; }
  /// Writes psi(t - shift) and its derivative, without allocating.
  void evaluate(const double* t, double shift, Index n, double* value, double* slope) const;
};

}  // namespace ridgepursuit
