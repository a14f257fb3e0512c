#pragma once

#include "fit/left_out_rows.hpp"

namespace ridgepursuit {

/// A kernel tuned without each quarter of the rows, and the mean of those.
struct TunedKernel {
  std::vector<Kernel> without_quarter;
  Kernel whole;
};

/// Moves the kernel's parameters to where it predicts left-out rows best, by stochastic gradient descent.
TunedKernel tune_kernel(const Kernel& start, bool has_fixed_scales, const LeftOutRows& rows,
                        std::uint64_t seed, const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
