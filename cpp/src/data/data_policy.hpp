#pragma once

#include "ridgepursuit/views.hpp"

namespace ridgepursuit {

/// The thresholds by which columns become standardised inputs; a part of Policy.
struct DataPolicy {
  /// A sample of this many rows stands for all of them.
  Index sample_rows = 16384;
  /// A smaller one does where only a mean or a spread is needed, and often.
  Index small_sample_rows = 2048;
  /// Terms and spans are chosen on at most this many rows; the final refit uses all.
  Index growth_rows = 131072;
  /// Two columns, or directions, with a higher correlation repeat each other.
  double repeat_correlation = 0.98;

  // Holding rows out.

  Index folds = 5;
  /// Chance explains repeats if it would give more than this share of them.
  double chance_share = 0.1;
  /// Fewer rows, units or bins than this show nothing of their distribution.
  Index least_units = 20;
  /// Close rows form clusters of at most this many, and at least this many clusters. Time is cut into as many
  /// stretches.
  Index most_cluster_rows = 100;
  Index least_clusters = 40;
  /// A row is linked to those of this many nearest neighbours that are within this share of the last one's
  /// distance...
  Index linked_neighbors = 8;
  double near_copy_distance = 0.25;
  /// ...or to all of them, if two rows agree in more than this share of the columns on average.
  double coarse_tie_share = 0.25;

  // Categories.

  /// Each level has its own weight in each term, if its category has at most this many levels...
  Index few_levels = 32;
  /// ...or this many rows for each. Otherwise it has one effect, which all terms share.
  Index least_rows_per_level = 20;
  /// The largest categories get effects too, while all together have more levels than this.
  Index most_level_inputs = 512;
  /// With many outputs, a level has effects on only their leading principal components.
  Index most_effects_per_level = 8;

  // Far codes.

  /// Codes and skew are judged on this many of a column's numbers, and on any that lie far beyond them.
  Index profile_rows = 1024;
  /// The most distinct values at one end of a column that may be codes, or wild.
  Index most_codes = 8;
  /// The gap before a code exceeds this many distances from the nearest other value to the far quartile...
  double code_gap_in_distances = 2;
  /// ...plus this many of their last steps, so that doses of 1, 10 and 100 stay numbers.
  double code_gap_in_steps = 10;

  // Skewed columns.

  /// A column with fewer distinct values gains nothing from being spread out.
  Index least_skewed_values = 10;
  /// A tail runs from the median to the quantile this far from the end.
  double skew_tail = 0.01;
  /// A column is skewed if one tail is this many times longer than the other.
  double skew_ratio = 2.5;
  /// Where a plain logarithm will not do, the distance from the short end is taken, plus this quantile of it.
  double shift_quantile = 0.1;
  /// A logarithm's argument is at least this share of the least one in the profile.
  double logarithm_floor = 0.01;

  // Wild values.

  /// The central range leaves out one in this many values at each end.
  Index fence_tail_divisor = 100;
  /// An input is clipped only if a value lies this many more central ranges beyond its fence.
  double wild_ranges = 2;
  /// Far values are kept if a line that follows them gains this share of the change that it predicts.
  double tail_gain_share = 0.25;
  /// They are also kept if neighbours among them have similar residuals, by this many standard errors.
  double tail_pattern_errors = 3;
  /// Curves level off at fences if their inputs' variances add up to this many times their projection's.
  double cancelling_ratio = 2;

  // Scales.

  /// How far curves and inputs run on beyond their training range, as a share of it.
  double margin = 0.25;
  /// An input's scale is at least this share of half its range, so that a few rows cannot carry a huge
  /// effect.
  double least_scale_share = 0.1;

  // Second moments.

  /// With many inputs, a sample has this many rows for each.
  Index moment_rows_per_input = 40;
  /// Inputs of less variance are rare dummies, which sphering must not inflate...
  double dummy_variance = 0.9;
  /// ...so they get the variance that this many rows would give them.
  double dummy_prior_rows = 80;
  /// A smaller Cholesky pivot means directions that single precision would lose.
  double least_pivot = 5e-5;
  /// Ridge regression tries powers of ten as its penalty, from 100 down to this, until this many in turn gain
  /// nothing.
  int least_penalty_exponent = -10;
  int penalty_patience = 3;
  /// Each factor of the model that estimates missing cells needs this many rows.
  Index rows_per_imputer_factor = 4;
};

}  // namespace ridgepursuit
