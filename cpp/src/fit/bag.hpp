#pragma once

#include "fit/floor.hpp"
#include "fit/training_set.hpp"

namespace ridgepursuit {

/// One model of a pursuit, when it has been chosen and settled.
struct BagResult {
  Sum sum;
  Summary summary;
  /// Empty if no rows were held out. The optimism then says how much worse new rows will be.
  HeldRows held;
  double optimism = 1;
  /// The rows that it has never fitted.
  std::vector<Index> unseen;
};

/// The fit of one model, from holding rows out to its final form. A pursuit averages its bags.
class Bag {
 public:
  /// The set, and what the task points to, outlive it.
  Bag(const Task& shared, const TrainingSet& set, Index number, const Runner& runner);

  Fitter& fitter() { return *fitter_; }
  /// The best model so far. Its sum's rows belong to this object.
  BagResult result(const Runner& runner) const;

 private:
  /// Fills in the task's seed, folds and final rows.
  Task planned(Task task, const TrainingSet& set, Index number, const Runner& runner);
  bool needs_judging(const Fit& fit) const;
  Vector held_out_shift(const HeldRows& held) const;

  HoldOut hold_out_ = HoldOut::none;
  std::vector<Index> unseen_;
  Task task_;
  Judge judge_;
  std::optional<Floor> floor_;
  std::unique_ptr<Fitter> fitter_;
};

}  // namespace ridgepursuit
