#pragma once

#include <algorithm>

namespace ridgepursuit {

/// The share by which the Hessian's diagonal is inflated.
class Damping {
 public:
  explicit Damping(double value) : value_(value) {}
  double value() const { return value_; }
  void relax() { value_ = std::max(value_ / 4, 1e-13); }
  void tighten(int failures) { value_ = std::max(value_, 1e-8) * (4 << failures); }

 private:
  double value_;
};

struct Limits {
  int iterations;
  /// Stop when a step gains less than this share of the objective.
  double tolerance;
  /// Stop after this many rejected steps in a row.
  int failures;
};

/// Levenberg-Marquardt. A problem has
///   objective()       at the current point;
///   linearise()       to form its normal equations there;
///   attempt(damping)  which returns the objective after a damped step, or infinity;
///   accept()          to move to that step.
template <class Problem>
void minimise(Problem& problem, const Limits& limits, Damping& damping) {
  for (int iteration = 0; iteration < limits.iterations; ++iteration) {
    const double before = problem.objective();
    const Damping start = damping;
    problem.linearise();
    int failures = 0;
    while (!(problem.attempt(damping.value()) < before)) {
      damping.tighten(failures);
      if (++failures < limits.failures) continue;
      damping = start;
      return;
    }
    problem.accept();
    if (failures == 0) damping.relax();
    if (before - problem.objective() < limits.tolerance * before) return;
  }
}

}  // namespace ridgepursuit
