#include "objective/class_mix.hpp"

#include <utility>

#include "base/random.hpp"

namespace ridgepursuit {

// A class can be drawn by asking whether it is the likeliest, then whether it is the next, and so on. Each
// question adds one outer product to the covariance. What the first few leave is the covariance among the
// unlikely classes, which one draw of random signs stands for.
Matrix class_mixes(const Matrix& probabilities, Index k, Index mixes, Index first_draw) {
  const Index classes = probabilities.cols();
  const bool stands_for_rest = k == mixes - 1 && mixes < classes - 1;
  Matrix result(probabilities.rows(), classes);
  Vector p(classes);
  Vector mix(classes);
  for (Index i = 0; i < result.rows(); ++i) {
    p = probabilities.row(i);
    for (Index asked = 0; asked < k; ++asked) *std::max_element(p.begin(), p.end()) = 0;
    const double left = p.sum() + 1e-300;
    if (stands_for_rest) {
      Random random(first_draw + i);
      mix = p.cwiseSqrt();
      for (double& entry : mix) entry *= static_cast<double>(random.next() & 2U) - 1;
      mix -= mix.sum() / left * p;
    } else {
      const Index likeliest = std::max_element(p.begin(), p.end()) - p.begin();
      const double own = std::exchange(p[likeliest], 0);
      const double rest = p.sum() + 1e-300;
      mix = p * (-1 / rest);
      mix[likeliest] = 1;
      mix *= std::sqrt(own * rest / left);
    }
    result.row(i) = mix;
  }
  return result;
}

}  // namespace ridgepursuit
