#pragma once

#include "fit/task.hpp"

namespace ridgepursuit {

/// Rows that a model has not seen, with its link values there.
struct HeldRows {
  Matrix y, eta;
  Vector weights;
};

/// How one model for each fold did on that fold's held rows, all folds' rows in turn.
struct Verdict {
  Matrix eta;
  Vector losses;
  /// Their weighted mean; NaN without held rows.
  double loss = kNaN;
  /// The factor by which a classifier's link values were drawn towards the constant's, to be no surer than
  /// these rows allow.
  double confidence = 1;
};

/// Scores models on a task's held-out rows, as they will predict.
class Judge {
 public:
  /// The task outlives it.
  explicit Judge(const Task& task);

  const Task& task() const { return *task_; }
  Index rows() const { return y_.rows(); }

  /// `sums` has one for each fold.
  Verdict verdict(std::vector<Sum> sums, const Runner& runner) const;
  /// The logarithm of a simpler model's loss over this one's.
  Estimate gain(const Verdict& model, const Verdict& simpler) const;

  /// Gives the model that a verdict chose the confidence with which it was scored.
  void temper(Sum& sum, const Verdict& verdict) const;

  /// The loss as it is reported, which counts every row by its own weight and every output in its own units.
  Estimate reported_loss(const Verdict& verdict) const;
  /// The standard error of one reported loss over another.
  double ratio_error(const Verdict& above, const Verdict& below) const;
  HeldRows held_rows(const Verdict& verdict) const { return {y_, verdict.eta, weights_}; }

 private:
  const Task* task_;
  std::vector<Block> held_;
  Vector constant_;
  Matrix y_;
  Vector weights_;
  /// The weights in a verdict, which leave out wild rows. Tuning a local fit counts only the rows nearest its
  /// centre.
  Vector focus_;
  std::vector<Index> units_;
};

}  // namespace ridgepursuit
