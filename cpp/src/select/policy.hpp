#pragma once

#include "propose/search_policy.hpp"

namespace ridgepursuit {

/// Every threshold of a fit. Each layer declares its own, and sees those of the layers below it.
struct Policy : SearchPolicy {
  // Holding rows out.

  /// With fewer effective rows than this, they are split into this many folds, which all judge a model.
  double few_rows = 1200;
  Index few_rows_folds = 4;
  /// A local fit is tuned on the held-out rows nearest its centre: this many, or one in this many. No fewer
  /// judge a fit after all.
  Index least_tuning_rows = 50;
  Index tuning_row_divisor = 8;

  /// Bags are fitted side by side while they have this many rows in all. More keep the threads busy within
  /// one.
  Index side_by_side_rows = 200000;

  // The criterion.

  /// Terms were found by search, and fit this many times the noise that their degrees of freedom count.
  double search_charge = 2;
  /// Each term must cut the score by this share.
  double term_cost = 0.001;
  /// A pursuit must beat the line by this many standard errors.
  double clear_errors = 1;
  /// More terms must beat fewer by this many.
  double growth_errors = 0.5;
  /// A pursuit has many tries, and must beat a constant by this many.
  double sure_errors = 2;
  /// Local steps have more tries still, and must beat a given start by this many.
  double errors_over_init = 3;
  /// Inputs that show no evidence are dropped if that raises the score by less than this share.
  double most_thinning_cost = 0.01;
  /// A stagewise step has a parameter for each input, and this many more.
  Index parameters_per_step = 8;

  /// The linear model's penalty changes by this factor while held-out rows gain.
  double penalty_step = 5;

  // Stopping.

  /// A standardised squared error below this needs no more terms.
  double precise_enough = 1e-9;
  /// Steps without gain that end a joint fit.
  Index patience = 2;
  /// Nearly exact fits often gain after a few misses.
  Index exact_patience = 4;
  Index stagewise_patience = 8;
  /// For backfitting, and for steps from a fitted model.
  Index short_patience = 3;
  /// A fit whose last term brought the score below this share was still improving.
  double improving_share = 0.97;
  /// A last round that gained this share is far from converged.
  double unconverged_gain = 0.2;

  // Growing a joint fit.

  /// A step adds one more term for each of this many terms and outputs.
  Index terms_per_extra_term = 8;
  /// When a step finds nothing, the subsample grows by this factor.
  Index widening = 4;
  /// Rounds for the race, for its winner, and for a nearly exact winner.
  int race_rounds = 2;
  int winner_rounds = 3;
  int exact_rounds = 8;
  /// Rounds of the final refit. Many rows pin the parameters down, and get only a winner's.
  int refit_rounds = 12;
  /// With more than this many times the rows, a refit on a wider sample comes first.
  Index most_refit_growth = 32;
  /// A final refit that is far from converged is repeated, up to this many in all.
  int most_final_refits = 4;

  // Stagewise pursuit.

  /// The values that "cv" tries for a local fit.
  std::vector<double> local_ws{1, 0.25, 0.05};
  std::vector<double> local_epsilons{0.25, 0.5, 1};
  /// A local search has at least this many rows, over epsilon.
  double band_search_rows = 200;
  /// A gain of fewer rows' worth than this for each parameter could be noise, and widens the search.
  double noise_gain_factor = 4;
  /// Backfitting sweeps, and a step is reweighted, at most this often. Sweeps go on while they gain this
  /// share, with this many times the tolerance.
  int most_sweeps = 5;
  double least_sweep_gain = 5e-3;
  double sweep_tolerance = 10;

  // Levels' effects.

  /// They are estimated again beside a first fit of this many terms, which takes out other noise.
  int pilot_terms = 6;

  // Measuring the finished model.

  /// Without held-out rows, a fit whose errors must be inflated by more than this is judged on some after
  /// all.
  double most_optimism = 2;
  /// A curve is straight if a line explains this share of it.
  double straight_share = 0.995;
  /// A noisy curve that turns this often wanders, and its last value says little of what lies beyond.
  Index wandering_turns = 6;
  /// The noise has sqrt(rows) / this bins, each leaning on the whole by this many rows.
  double noise_bin_divisor = 6;

  // Bands.

  /// The most bands along ridges, and along axes if they are hard and if they are soft.
  Index ridge_bands = 24;
  Index hard_axis_bands = 24;
  Index soft_axis_bands = 96;
  /// A direction with a higher correlation repeats a band.
  double band_correlation = 0.95;
  /// The half-widths that "cv" tries for hard bands.
  std::vector<double> band_widths{0.25, 0.1, 0.5, 1};

  // Band kriging.

  /// The global model stops at this many terms, unless as many again promise this share of the loss that
  /// kriging leaves. Growing on would take three times as long.
  int early_terms = 8;
  double clear_promise = 0.7;
  /// They are never believed to promise a smaller share of their own loss.
  double least_promise = 0.1;
  /// A query has this many neighbours; or that many, which gains 2%, if the kernel has at least this power.
  Index neighbors = 63;
  Index smooth_neighbors = 127;
  double smooth_power = 1.5;
  Index searched_cells = 64;
  /// Under a robust loss, residuals are drawn in to this many robust deviations.
  double robust_reach = 3;
  /// A kernel is tuned in this many steps. Each has this many queries for each quarter that is left out.
  Index tuning_steps = 80;
  Index tuning_queries = 24;
  Index tuning_neighbors = 47;
  Index tuning_cells = 24;
  /// With up to this many rows, a quarter that is left out gives no neighbours either, or the widths would
  /// learn its noise.
  Index rows_to_hide_quarters = 4000;
  /// The most that a step changes the logarithm of a scale.
  double scale_rate = 0.12;
  /// A correction is judged on this many rows, or on one in this many.
  Index judged_queries = 4000;
  Index rows_per_judged_query = 32;
  /// Under squared error, this share of the judged rows may be outliers.
  double tamed_share = 0.03;
  /// A regression drops a kernel with less than this share of the weight.
  double least_kernel_share = 0.15;
  /// A correction must gain this many standard errors. With twice as many it is kept almost whole.
  double correction_errors = 1.5;

  /// The defaults. A build with RIDGEPURSUIT_TUNING then applies RIDGEPURSUIT_POLICY from the environment:
  /// "name=value" or "name=value,value", separated by spaces.
  static Policy current();
};

}  // namespace ridgepursuit
