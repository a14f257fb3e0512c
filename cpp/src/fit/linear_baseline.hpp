#pragma once

#include "fit/fitter.hpp"

namespace ridgepursuit {

/// The held-out losses of simple models fitted to a task's training rows; NaN without held-out rows.
struct Baselines {
  double linear = kNaN;
  double constant = kNaN;
};
Baselines baseline_losses(const Task& task, const Runner& runner);

/// Few rows cannot tell a curve from noise. If the pursuit sized itself and did not beat ridge regression,
/// this replaces its fit by that regression of all `rows`, as one term of the same family.
void fall_back_to_line(Fit& fit, const Task& task, Block rows, const Baselines& baselines,
                       const Runner& runner);

}  // namespace ridgepursuit
