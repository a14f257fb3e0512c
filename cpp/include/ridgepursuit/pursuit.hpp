#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "ridgepursuit/execution.hpp"
#include "ridgepursuit/model.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {

enum class StepKind : std::uint8_t {
  /// Adds a term, or a few to a large model.
  grow,
  /// Moves the best model to a larger subsample of the rows.
  widen,
  /// Removes the weakest term.
  prune,
  /// Adds a curve of fine detail.
  detail,
  /// Refits the chosen terms.
  refit,
  /// Replaces the terms by the penalised linear model, or by a constant.
  line,
  /// Removes the inputs for which a term shows no evidence.
  thin
};

/// Why a fit stopped adding terms.
enum class StopReason : std::uint8_t {
  /// It has not stopped yet.
  running,
  /// It has as many as were asked for.
  n_terms,
  max_terms,
  target_loss,
  /// What is left of the loss is too small to matter.
  exact_fit,
  /// Further terms did not improve the score.
  no_gain,
  too_few_rows,
  constant_inputs
};

/// The state after one step. Losses are weighted means in the units of y.
struct Step {
  int bag = 0;
  int n_terms = 0;
  double train_loss = 0;
  /// The loss on the held-out rows. Without any, an estimate of it from the training loss.
  double score = 0;
  /// Pure, relaxed and local steps: the criterion after over before, and the relaxation on each side.
  double ratio = 1;
  double alpha = 0;
  double beta = 0;
  Index band_rows = 0;
  StepKind kind = StepKind::grow;
};

struct Summary {
  std::vector<Step> history;
  /// The loss on rows that the fit had not seen, beside a linear and a constant model's. NaN without such
  /// rows.
  double held_out_loss = std::numeric_limits<double>::quiet_NaN();
  double linear_loss = held_out_loss;
  double constant_loss = held_out_loss;
  /// The model was still improving when it reached `max_terms`, or the iteration limit.
  bool hit_max_terms = false;
  bool hit_max_iterations = false;
  /// Local fits: the band that was used, and the steps that found too few rows in it, with the fewest.
  double epsilon = 0;
  double w = 0;
  int thin_bands = 0;
  Index thinnest_band = 0;
  /// With several bags, the first one's.
  StopReason stop_reason = StopReason::running;
  HoldOut hold_out = HoldOut::none;
  Index held_out_rows = 0;
  /// The standard errors of the held-out loss, and of its ratio to the constant's.
  double held_out_error = held_out_loss;
  double explained_error = held_out_loss;
  /// The rows that were fitted, once copies had been merged.
  Index distinct_rows = 0;
  /// Band kriging: the held-out loss after the correction, and its standard error.
  double corrected_loss = held_out_loss;
  double corrected_error = held_out_loss;
};

/// A fit in progress. It copies the rows, so the views need only outlive the constructor.
/// Bad input throws std::invalid_argument. After any other exception, discard the object.
class RIDGEPURSUIT_API Pursuit {
 public:
  Pursuit(const Data& data, const Options& options, const Execution& execution = {});
  Pursuit(Pursuit&&) noexcept;
  Pursuit& operator=(Pursuit&&) noexcept;
  Pursuit(const Pursuit&) = delete;
  Pursuit& operator=(const Pursuit&) = delete;
  ~Pursuit();

  bool finished() const;
  /// Adds, removes or refits a term. Bags may be fitted side by side, and their steps then alternate.
  /// The last step also fits the band neighbours, after which the bags may start again with more terms.
  Step step();
  /// The best model so far.
  Model best_model() const;
  Summary summary() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Runs a pursuit to its end, passing each step to `progress`.
RIDGEPURSUIT_API Model fit(const Data& data, const Options& options = {}, const Execution& execution = {},
                           const std::function<void(const Step&)>& progress = {});

}  // namespace ridgepursuit
