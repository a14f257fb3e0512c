#pragma once

#include "data/split.hpp"
#include "optimise/term_spec.hpp"
#include "select/criterion.hpp"
#include "select/stop_rule.hpp"

namespace ridgepursuit {

/// What one fitter works on. The pointers outlive it.
struct Task {
  const Options* options;
  const Policy* policy;
  SpecPointer spec;
  Objective objective;
  Fold fold;
  std::uint64_t seed = 0;
  /// In standardised units; a local fit's centre is not clipped, so that a far one's band is seen to be
  /// empty.
  double target_loss = 0;
  Vector center = {};

  Criterion criterion() const { return Criterion(*policy); }
  StopRule stop_rule() const {
    return {{options->n_terms, options->max_terms, target_loss, objective.negligible_metric(),
             !spec->inputs().empty()},
            *policy};
  }
  /// Jones's tau(n).
  double tolerance(Index step) const { return options->tau / real(step); }
};

/// A fitter's outcome, in standardised units.
struct Fit {
  std::vector<Term> terms;
  Vector intercept;
  Matrix intercept_draws = {};
  /// The loss expected on new rows, over the loss on the fitted ones.
  double optimism = 1;
  Summary summary = {};
  /// The score by which it was chosen.
  double score = 0;
};

/// Grows one model, a step at a time.
class Fitter {
 public:
  Fitter() = default;
  Fitter(const Fitter&) = delete;
  Fitter& operator=(const Fitter&) = delete;
  Fitter(Fitter&&) = delete;
  Fitter& operator=(Fitter&&) = delete;
  virtual ~Fitter() = default;

  virtual bool finished() const = 0;
  virtual Step step(const Runner& runner) = 0;
  virtual Fit best() const = 0;
};

std::unique_ptr<Fitter> make_joint_fitter(const Task& task, const Runner& runner);
std::unique_ptr<Fitter> make_stagewise_fitter(const Task& task, const Runner& runner);

}  // namespace ridgepursuit
