#pragma once

#include "ridgepursuit/pursuit.hpp"
#include "propose/search.hpp"

namespace ridgepursuit {

/// What one fitter works on. The pointers outlive it.
struct Task {
  const Options* options;
  const TermSpec* spec;
  Loss loss;
  Block train;
  /// The rows that compare sizes; may be empty.
  Block held;
  /// Whether `held` directly follows `train`, and joins it once the size is chosen.
  bool refit = false;
  std::uint64_t seed = 0;
  /// In standardised units.
  double target_loss = 0;

  Block final_rows() const { return train.slice(0, train.size + (refit ? held.size : 0)); }
  int max_terms() const {
    return spec->geometry().varying.empty() ? 0 : options->n_terms.value_or(options->max_terms);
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

/// A standardised loss below this is rounding error.
inline double negligible_loss(const Loss& loss) { return loss.metric_power() == 2 ? 1e-24 : 1e-12; }

}  // namespace ridgepursuit
