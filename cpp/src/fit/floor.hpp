#pragma once

#include "fit/fitter.hpp"
#include "optimise/linear_model.hpp"

namespace ridgepursuit {

/// The simple models that a pursuit must beat: a constant, and a penalised linear model.
class Floor {
 public:
  /// The judge has held-out rows, and outlives it.
  Floor(const Judge& judge, const Runner& runner);

  /// Replaces an automatically sized fit by the best simple model, unless it is clearly better.
  void apply(Fit& fit, const Runner& runner) const;
  /// Records the fit's held-out loss beside theirs.
  void report(Fit& fit) const;

 private:
  Sum constant(Block rows) const;
  /// Takes this total penalty if `is_better(its verdict)`, and says whether it did.
  bool try_penalty(double total, const std::function<bool(const Verdict&)>& is_better, const Runner& runner);
  void choose_penalty(const Runner& runner);
  Verdict judge_line(const LinearSolver& solver, const Runner& runner) const;
  Sum line(const LinearSolver& solver, Block rows, bool with_draws, const Runner& runner) const;
  bool allows_line() const;
  void replace(Fit& fit, Sum sum, const Verdict& verdict) const;

  const Judge* judge_;
  const Task* task_;
  LinearSolver solver_;
  Verdict constant_, line_;
};

}  // namespace ridgepursuit
