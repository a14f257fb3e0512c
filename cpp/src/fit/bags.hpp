#pragma once

#include <deque>

#include "fit/bag.hpp"

namespace ridgepursuit {

/// All bags of a pursuit. With few rows they advance side by side, each on its own thread.
class Bags {
 public:
  /// The arguments but the runner outlive it.
  Bags(const TrainingSet& set, const Options& options, const Policy& policy, const Runner& runner);

  bool finished() const { return steps_.empty() && running_.empty(); }
  /// The next step of any bag.
  Step step(const Runner& runner);
  /// Of the bags that have started; the best so far of those that are still running.
  std::vector<BagResult> results(const Runner& runner) const;

 private:
  struct Running {
    Index number;
    std::unique_ptr<Bag> bag;
  };

  /// Takes one step in every running bag, and starts others in the place of finished ones.
  void advance(const Runner& runner);
  void start_more(const Runner& runner);
  void collect_if_finished(Running& running, const Runner& runner);
  void forget_finished();

  /// What all bags share.
  const TrainingSet* set_;
  Task task_;
  std::vector<Running> running_;
  std::vector<BagResult> results_;
  /// Taken, but not yet reported.
  std::deque<Step> steps_;
};

}  // namespace ridgepursuit
