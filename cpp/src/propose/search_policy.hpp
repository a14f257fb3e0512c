#pragma once

#include "optimise/solver_policy.hpp"

namespace ridgepursuit {

/// The thresholds by which new terms and inputs are proposed; a part of Policy.
struct SearchPolicy : SolverPolicy {
  // The rows of a search.

  /// A first search has a small sample, or this many for each input.
  Index search_rows_per_input = 20;
  /// A band needs one in this many of the rows, within these limits, or it is too easy to fit.
  Index band_row_divisor = 20;
  Index least_band_rows = 2;
  Index most_needed_band_rows = 10;

  // Starts.

  Index lanczos_steps = 12;
  /// A parent's projection is clipped at this many deviations when it is split.
  double split_clip = 3;
  /// The leading terms that may have merged two ridges.
  Index parents = 3;
  /// The single inputs that are screened for each descent.
  Index axes_per_descent = 3;
  /// The frequencies for one peak: about one for each input, at most this many, and this many over the
  /// inputs, since they rarely reach a peak among many.
  Index most_frequencies = 12;
  Index frequency_cells = 240;
  /// Their lengths run from 1 to 1 plus this.
  double frequency_range = 2;
  /// Rounds of ascent before each cull to one in this many.
  int ascents = 5;
  Index ascent_cull = 3;

  // Descents.

  /// Iterations before a joint update, which will finish the job; and otherwise.
  int iterations_before_joint = 6;
  int stagewise_iterations = 40;
  int smoother_failures = 2;
  double smoother_damping = 0.1;

  // The smoother.

  /// A wide window shows a ridge from further off its direction.
  double search_span = 0.15;
  /// The least rows in a window of a search, and of any fit.
  double least_search_window = 12;
  Index least_window = 5;
  /// Keeps the search from prising apart tied projections.
  double extra_window_variance = 1e-6;
  /// A span that was chosen on a sample shrinks by this power of the rest.
  double span_power = 0.2;
  /// A frozen smooth has this many intervals for each window.
  double intervals_per_window = 2;

  // Atoms.

  /// An atom must rest on this many rows, counted as (sum psi^2)^2 / sum psi^4, or on one in this many.
  double least_atom_rows = 8;
  /// An atom whose mean psi^4 is a smaller share of its psi^2 touches the rows only by its faint tail, and
  /// would be huge beyond them.
  double least_atom_reach = 2.5e-3;
  /// Screening is rough, so it asks for this many times those rows and that reach.
  double screening_margin = 1.7;
  /// Screening tries this many shifts on each side for each unit of length...
  double shifts_per_length = 5;
  /// ...out to this many deviations.
  double shift_deviations = 2.4;

  // New terms of a joint fit.

  /// Random quadratic probes for the mix of outputs that a term should serve.
  Index loading_probes = 16;
  Index first_intervals = 16;
  /// The prior variance of the other inputs of a term that starts on one, as a share of the usual.
  double axis_prior_share = 0.05;
  double shift_precision = 0.02;
  /// An even ridgelet along the linear fit starts this far off its flat centre.
  double even_atom_shift = 0.7;
  /// A wide search finds a ridge even in noise. With this many rows, one in this many is kept back, and must
  /// agree by this many standard errors.
  Index least_checked_rows = 1600;
  Index checking_divisor = 8;
  double checking_errors = 2;
  /// A dense direction must gain this many times more over an axis than its weights would on noise.
  double dense_gain_over_noise = 2;

  // Curves of fine detail.

  Index rows_per_bin = 8;
  Index most_bins = 240;
  /// A trial with many knots is slow, so each of this many bins asks for another standard error.
  double bins_per_error = 100;
  /// The share of the squared residual that the bins must surely explain.
  double least_detail_gain = 0.005;

  // Logarithms of skewed columns.

  /// The squared z-score that a logarithm needs to join its column, and that the column then needs to stay.
  double logarithm_evidence = 4;

  // Effects of levels.

  /// Sweeps over the categories end at this many, or when they gain less than this share of the error.
  int effect_sweeps = 12;
  double effect_tolerance = 2e-3;
  /// Evidence updates of a category's variance in each sweep.
  int effect_variance_updates = 8;
};

}  // namespace ridgepursuit
