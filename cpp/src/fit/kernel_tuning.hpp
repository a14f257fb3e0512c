#pragma once

#include "fit/left_out_rows.hpp"

namespace ridgepursuit {

/// A kernel tuned on each half of the rows, and the mean of the two.
struct TunedKernel {
  std::array<Kernel, 2> by_half;
  Kernel whole;
};

/// Moves the kernel's parameters to where it predicts left-out rows best, by stochastic gradient descent.
TunedKernel tune_kernel(const Kernel& start, bool has_fixed_scales, const LeftOutRows& rows, std::uint64_t seed,
                        const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
