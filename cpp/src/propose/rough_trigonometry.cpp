#include "propose/rough_trigonometry.hpp"

#include <algorithm>

namespace ridgepursuit {

void rough_cos_sin(const float* __restrict phase, Index n, float* __restrict cosine, float* __restrict sine) {
  constexpr float kRounder = 12582912.0F;  // 1.5 * 2^23: adding it rounds to an integer.
  for (Index i = 0; i < n; ++i) {
    const float turns = phase[i] * 0.15915494F;
    const float x = turns - ((turns + kRounder) - kRounder);
    const float xx = std::min(x * x, 0.25F);
    // The half angle, pi x, is in [-pi / 2, pi / 2].
    const float half_sine = x * (3.14064F + xx * (-5.13690F + xx * 2.29917F));
    const float half_cosine = 0.99940F + xx * (-4.89119F + xx * 3.58394F);
    cosine[i] = 1 - 2 * half_sine * half_sine;
    sine[i] = 2 * half_sine * half_cosine;
  }
}

}  // namespace ridgepursuit
