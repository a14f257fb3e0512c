#pragma once

#include "optimise/solver_policy.hpp"

namespace ridgepursuit {

/// The thresholds by which new terms and inputs are proposed; a part of Policy.
struct SearchPolicy : SolverPolicy {
  // The rows of a search.

  /// A first search has this many at least, and this many for each input...
  Index least_search_rows = 2000;
  Index search_rows_per_input = 40;
  /// ...but with many inputs only this many, plus this many for each.
  Index wide_search_rows = 2500;
  Index wide_search_rows_per_input = 15;
  /// A band needs one in this many of the rows, within these limits, or it is too easy to fit.
  Index band_row_divisor = 20;
  Index least_band_rows = 2;
  Index most_needed_band_rows = 10;

  // Starts.

  /// Each tenfold cut in the tolerance descends from this many more starts.
  Index descents_per_digit = 2;
  /// A wide search over more cells than this is slow, and its best starts lead to the same few places.
  Index slow_search_cells = 1000000;
  Index slow_search_descents = 2;

  Index lanczos_steps = 12;
  /// A parent's projection is clipped at this many deviations when it is split.
  double split_clip = 3;
  /// The leading terms that may have merged two ridges.
  Index parents = 3;
  /// An input with this share of a parent's length is tried by itself.
  double main_input_share = 0.5;
  Index axes_per_descent = 3;
  /// Random frequencies rarely reach a peak among many inputs, so beyond these counts few are spent.
  Index few_spectrum_inputs = 30;
  Index many_spectrum_inputs = 100;
  /// The frequencies for one peak: at most this many with few inputs, or 2 plus their square over this...
  Index most_frequencies = 12;
  Index frequency_divisor = 6;
  /// ...and this many with more, and with many.
  Index middling_frequencies = 4;
  Index fewest_frequencies = 3;
  /// Their lengths run from 1 to 1 plus this, and a step is no longer than this.
  double frequency_range = 2;
  double most_frequency_step = 0.8;
  /// Rounds of ascent at first, with at most this many inputs, and after each cull to one in this many.
  int first_ascents = 6;
  int first_ascents_with_few_inputs = 4;
  Index few_ascent_inputs = 4;
  int later_ascents = 3;
  Index ascent_cull = 3;

  // Descents.

  /// Iterations before a joint update, which will finish the job; and otherwise.
  int iterations_before_joint = 6;
  int smoother_iterations = 30;
  int atom_iterations = 50;
  int smoother_failures = 2;
  int atom_failures = 4;
  double smoother_damping = 0.5;
  /// A smoother flattens its slopes, so its undamped step is lengthened by this.
  double smoother_step = 1.5;

  // The smoother.

  /// A wide window shows a ridge from further off its direction. With more rows it shrinks by this power.
  double search_span = 0.15;
  double search_span_power = 0.25;
  /// The least rows in a window of a search, and of any fit.
  double least_search_window = 12;
  Index least_window = 5;
  /// Keeps the search from prising apart tied projections.
  double extra_window_variance = 1e-6;
  /// The rows that choose a span, which then shrinks by this power of the rest; and that a smooth is copied
  /// from.
  Index span_rows = 131072;
  double span_power = 0.2;

  /// A frozen smooth has this many intervals for each window.
  double intervals_per_window = 2;

  // Atoms.

  /// An atom must rest on this many rows, counted as (sum psi^2)^2 / sum psi^4, or on one in this many.
  double least_atom_rows = 8;
  /// An atom whose mean psi^4 is a smaller share of its psi^2 touches the rows only by its faint tail, and
  /// would be huge beyond them.
  double least_atom_reach = 2.5e-3;
  /// Screening is rough, so it asks for this many times those rows, and that reach.
  double screened_rows_factor = 1.5;
  double screened_reach_factor = 2;
  /// Screening tries this many shifts on each side for each unit of length, within these limits...
  double sigmoid_shifts_per_length = 1.5;
  double ridgelet_shifts_per_length = 3;
  double least_shifts = 3;
  double most_shifts = 16;
  /// ...out to this many deviations, and at least this far.
  double shift_deviations = 2.4;
  double least_shift_reach = 2;
  /// An atom's Hessian is summed over at least this many rows; fewer within a span.
  Index atom_hessian_rows = 4096;
  Index wide_atom_hessian_rows = 1024;

  // New terms of a joint fit.

  /// Random quadratic probes for the mix of outputs that a term should serve.
  Index loading_probes = 16;
  Index first_intervals = 16;
  Index first_surface_intervals = 5;
  /// The prior variance of the other inputs of a term that starts on one, as a share of the usual.
  double axis_prior_share = 0.05;
  double shift_precision = 0.02;
  /// An atom along the linear fit starts this gentle; an even ridgelet this far off its flat centre.
  double first_atom_length = 0.5;
  double even_atom_shift = 0.7;
  /// A wide search finds a ridge even in noise. With this many rows, one in this many is kept back, and must
  /// agree by this many standard errors.
  Index least_checked_rows = 1600;
  Index checking_divisor = 8;
  double checking_errors = 2;
  /// A dense direction must gain this many times more over an axis than its weights would on noise.
  double dense_gain_over_noise = 2;

  // Curves of fine detail.

  Index least_detail_rows = 200;
  Index detail_rows = 32768;
  Index rows_per_bin = 8;
  Index most_bins = 240;
  /// A trial with many knots is slow, so each of this many bins asks for another standard error.
  double bins_per_error = 100;
  /// The share of the squared residual that the bins must surely explain.
  double least_detail_gain = 0.005;
  /// One more interval for each of this many bins.
  Index bins_per_extra_interval = 3;

  // Logarithms of skewed columns.

  /// The rows on which a linear fit weighs a column against its logarithm.
  Index warp_rows = 4096;
  /// The squared z-score that a logarithm needs to join its column.
  double logarithm_evidence = 4;
  /// Its column is then left out, unless it has this much itself.
  double skewed_column_evidence = 4;

  // Effects of levels.

  /// Sweeps over the categories end at this many, or when they gain less than this share of the error.
  int effect_sweeps = 12;
  double effect_tolerance = 2e-3;
  /// Evidence updates of a category's variance in each sweep.
  int effect_variance_updates = 8;
};

}  // namespace ridgepursuit
