#pragma once

#include "propose/search_policy.hpp"

namespace ridgepursuit {

/// Every threshold of a fit. Each layer declares its own, and sees those of the layers below it.
struct Policy : SearchPolicy {
  // Holding rows out.

  /// One in this many rows is held out, up to a limit unless there are bags.
  Index folds = 5;
  Index most_held_rows = 16384;
  /// Fewer rows than these cannot spare any.
  Index least_rows_to_hold_out = 25;
  Index least_stagewise_rows_to_hold_out = 5;
  /// A local fit is tuned on the held-out rows nearest its centre: this many, or one in this many.
  Index least_tuning_rows = 50;
  Index tuning_row_divisor = 8;

  // The criterion.

  /// The held-out loss is fair but noisy. Its share in the score nears this, and is half of it at these rows.
  double most_held_trust = 0.8;
  double half_trust_rows = 100;
  /// A model is taken to leave at least this share of the responses' freedom unused.
  double least_unused = 0.02;
  /// Picking the best of d single inputs fits about as much noise as this many times log d weights do...
  double freedom_per_log_inputs = 1.5;
  /// ...and each term after the first this much more.
  double freedom_per_later_term = 2;
  /// Searched freedom is charged again, to this power in a nearly exact fit, which has little noise to fit...
  double exact_surcharge = 0.7;
  /// ...this much more once ten times this share is unexplained...
  double noisy_surcharge = 1.8;
  double exact_share = 2e-3;
  /// ...and up to this much more in a poor one, from this share on, at this slope.
  double poor_surcharge = 3;
  double poor_share = 0.5;
  double poor_slope = 3;
  /// Without held-out rows, at least this share is taken to be unexplained.
  double least_unheld_share = 0.02;
  /// Each term must cut the score by this share, and by this much more for each other one.
  double term_cost = 0.002;
  double term_cost_growth = 0.0003;
  /// A curve of fine detail must bring the merit to this share.
  double detail_merit = 0.995;
  /// A stagewise model must beat its start by this many standard errors; more if that is a fitted model.
  double stagewise_errors = 2;
  double errors_over_init = 3;
  /// One curve includes the line, so the line must beat it by this many rows' share of the score.
  double line_margin_rows = 6;

  // The loss that new rows will show.

  /// With this many held-out rows, half of their excess over the corrected training loss is believed.
  double half_surprise_rows = 50;
  /// The same for the shift that gives a quantile its coverage.
  double half_calibration_rows = 5;
  /// Without any, a stagewise step has its inputs and this many more parameters, each charged this often...
  Index parameters_per_step = 8;
  double parameter_charge = 2;
  /// ...until this share of the rows is left.
  double least_uncharged = 0.3;
  /// An average has seen most rows in most of its members, and has this power of their optimism.
  double bagged_optimism_power = 0.7;

  // Stopping.

  /// A standardised squared error below this needs no more terms.
  double precise_enough = 1e-9;
  Index least_rows_to_grow = 3;
  /// Steps without gain that end a joint fit; one more on few rows, and for each of this many terms.
  Index patience = 2;
  Index few_patience_rows = 300;
  Index terms_per_patience = 12;
  /// Small, nearly exact fits are cheap to retry, and often gain after a few misses.
  Index exact_patience = 6;
  double nearly_exact_score = 3e-3;
  Index stagewise_patience = 8;
  /// For backfitting, and for steps from a fitted model.
  Index short_patience = 3;
  /// A fit whose last term brought the score below this share was still improving.
  double improving_share = 0.97;
  /// A last round that gained this share is worth a warning.
  double unconverged_gain = 0.25;

  // Growing a joint fit.

  /// Terms are chosen on at most this many rows, and scored on this many; the final refit uses all.
  Index growth_rows = 131072;
  Index scoring_rows = 16384;
  /// The first subsample has this many times a search's rows. When a step finds nothing, they grow by these.
  Index first_rows_factor = 2;
  Index widening = 4;
  Index search_widening = 2;
  /// All rows are used if they are fewer than this many times the subsample.
  double least_subsampling = 1.5;
  /// Each miss divides the search's tolerance as this many more steps would.
  Index steps_per_miss = 2;
  /// The rounds' tolerance as a multiple of tau, and what the final refit divides it by.
  double round_tolerance = 1.5;
  double refit_tolerance_divisor = 3;
  /// Rounds for: the race, the winner, a nearly exact winner, more rows, a pruned model, a detail curve.
  int race_rounds = 2;
  int winner_rounds = 3;
  int exact_winner_rounds = 8;
  int widening_rounds = 4;
  int pruning_rounds = 1;
  int detail_rounds = 3;
  /// A winner that leaves this share of the loss is nearly exact.
  double exact_winner_share = 1e-3;
  /// Rounds of the final refit; fewer on many rows, which pin the parameters down, unless the score is tiny.
  int refit_rounds = 12;
  int quick_refit_rounds = 3;
  Index quick_refit_rows = 20000;
  double quick_refit_score = 1e-4;
  /// With more than this many times the rows, a refit on this many times comes first.
  Index most_refit_growth = 32;
  Index refit_growth = 8;
  /// The final refit is repeated while its last round gains this share, up to this many in all.
  double repeated_refit_gain = 0.1;
  int most_final_refits = 4;

  // Stagewise pursuit.

  /// The values that "cv" tries for a local fit.
  std::vector<double> local_ws{1, 0.25, 0.05};
  std::vector<double> local_epsilons{0.25, 0.5, 1};
  /// A local search has at least this many rows, over epsilon.
  double band_search_rows = 200;
  /// A gain of fewer rows' worth than this, and this for each input, could be noise, and widens the search.
  double noise_gain_rows = 40;
  double noise_gain_rows_per_input = 4;
  Index most_stagewise_search_rows = 65536;
  /// Backfitting sweeps at most this often, while it gains this share, with this many times the tolerance.
  int most_sweeps = 5;
  double least_sweep_gain = 5e-3;
  double sweep_tolerance = 10;
  /// With over twice this many rows, these turn the directions, and all then refit the curves.
  Index swept_rows = 65536;

  // The linear model.

  Index baseline_rows = 8192;
  Index baseline_rows_per_input = 10;
  /// Its gradient steps under other losses, and how often the loss adapts.
  int baseline_steps = 30;
  int baseline_steps_per_adaptation = 5;
  /// With more rows, or a larger penalty, a pursuit is never replaced by ridge regression.
  Index most_line_rows = 5000;
  double most_line_penalty = 10;
  /// The log Bayes factor that a line needs over a constant.
  double line_evidence = 2;
  Index line_intervals = 4;
  /// A widely dilated atom is straight where it is steepest.
  double line_atom_length = 0.05;
  /// The prior precision of a line's size, relative to that size.
  double line_size_precision = 1e-3;

  // Levels' effects.

  /// They are estimated again beside a first fit of this many rows and terms, which takes out other noise.
  Index pilot_rows = 8192;
  int pilot_terms = 6;
  /// If fewer rows share their level with another fold, nothing shows what effects are worth, and they are
  /// zero.
  Index least_effect_rows = 20;

  // Measuring the finished model.

  /// The rows for: terms' means and spreads, the noise, and the posterior's share in it.
  Index measured_rows = 16384;
  Index noise_rows = 4096;
  Index posterior_rows = 128;
  /// Importances take about this many cells, within these limits on the rows.
  Index importance_cells = 20000;
  Index least_importance_rows = 256;
  Index most_importance_rows = 1024;
  /// The noise has sqrt(rows / this) bins, up to this many, each leaning on the whole by this many rows.
  double rows_per_squared_noise_bin = 25;
  Index most_noise_bins = 12;
  Index noise_prior_rows = 10;

  // Band neighbours.

  Index ridge_bands = 12;
  Index axis_bands = 24;
  /// A direction with a higher correlation repeats a band.
  double band_correlation = 0.95;
  /// Bands are tuned on this many rows, and on queries that make about this many pairs, within these limits.
  Index neighbor_rows = 131072;
  Index neighbor_pairs = 40000000;
  Index least_neighbor_queries = 1000;
  Index most_neighbor_queries = 4000;
  double most_neighbor_gain = 2;
  /// The share of the fitted pull that is kept.
  double pull_share = 0.7;
  /// Single bands are tuned in this many sweeps, if the gain has this many errors; a change needs this many.
  int band_sweeps = 2;
  double band_tuning_errors = 2.5;
  double band_change_errors = 1.5;
  /// A band is tried this many times narrower, and wider.
  double band_narrowing = 4;
  double band_widening = 2.5;
  /// The best of many trials gains this many squared errors by chance, and that much is shrunk away.
  double chance_squared_errors = 6;
  /// The values tried for: w, the shrinkage over a typical weight, all bands' width, and a new band's.
  std::vector<double> neighbor_ws{0.7, 0.5, 0.35, 0.25, 0.15, 0.08, 0.03};
  std::vector<double> neighbor_shrinkages{0.01, 0.1, 0.3, 1, 3, 10, 1e2, 1e3, 1e4, 1e6};
  std::vector<double> band_widths{0.25, 0.1, 0.5, 1};
  std::vector<double> new_band_widths{0.05, 0.5};

  /// The defaults. A build with RIDGEPURSUIT_TUNING then applies RIDGEPURSUIT_POLICY from the environment:
  /// "name=value" or "name=value,value", separated by spaces.
  static Policy current();
};

}  // namespace ridgepursuit
