#pragma once

#include "objective/objective.hpp"

namespace ridgepursuit {

/// The thresholds by which terms and their priors are optimised; a part of Policy.
struct SolverPolicy : ObjectivePolicy {
  // The lengths that atoms' directions may have, in standard deviations.

  double least_sigmoid_steepness = 0.01;
  double most_sigmoid_steepness = 200;
  double least_dilation = 0.05;
  /// Times the cube root of the rows, which is how the finest scale that they resolve shrinks.
  double most_dilation_factor = 0.8;
  /// A length within this share of a limit counts as being at it.
  double length_slack = 0.001;
  /// The shortest length that is screened; each of the others doubles it. A sigmoid's are twice as long.
  double least_trial_length = 0.5;
  int trial_lengths = 4;

  // Rounds of the joint update.

  int steps_per_round = 2;
  int most_failed_steps = 5;
  double first_damping = 1e-2;
  /// Curves and loadings are also damped by this share of their mean curvature, since some have none.
  double damping_floor = 0.1;
  /// Beyond this many parameters a dense Hessian is too slow, and terms are optimised in groups.
  Index most_dense_parameters = 800;
  /// A direction with more inputs is cheaper to move by many narrow steps than by a few exact ones.
  Index most_exact_inputs = 64;
  /// Below this dispersion a fit is nearly exact, and has next to no noise to be misled by.
  double nearly_exact_dispersion = 3e-3;
  /// A step that overshoots is retried at the bottom of its parabola, if that is this far along it.
  double least_shortened_step = 0.08;
  /// The intercept's prior precision, which only keeps the Hessian definite.
  double intercept_precision = 1e-3;

  // J'J.

  /// It is summed over the most of: this many rows, this many for each parameter, and one in this many.
  Index gram_rows = 3072;
  Index gram_rows_per_parameter = 6;
  Index gram_row_divisor = 16;
  /// A step that multiplies the objective by more may have failed on rows that the subsample lacks.
  double suspect_rise = 1.002;
  /// Such a row moves by more than the foretold total, and than the most moved row, over this...
  double rare_row_divisor = 300;
  /// ...and together they must move by this share of the foretold total.
  double rare_rows_share = 0.3;

  // Priors, and their evidence updates.

  /// The degrees of freedom by which an input's variance leans on all inputs', and more for each input a row.
  double input_pooling = 0.5;
  double pooling_per_input_a_row = 5;
  /// Variances are estimated as if the data had determined at least this many weights, or amplitudes.
  double least_determined = 0.1;
  /// One update changes a curve's penalty by at most this factor.
  double most_strength_change = 10;
  /// A penalty of this many times the data's precision already holds a curve still.
  double most_strength = 30;
  /// A curve's variance over the rows has at least this prior precision, or separable classes would let it
  /// grow without end.
  double least_variance_strength = 1;
  /// A new curve's penalties start at this share of a row's precision, and are updated this often.
  double first_strength = 0.1;
  int first_curve_rounds = 4;
  /// A detail curve's start at this much for each interval, since the evidence climbs the nearer of its
  /// peaks.
  double first_detail_strength = 10;
  /// Posterior draws.
  Index draws = 40;

  /// Curves cancel if their variances add up to this many times their sum's. Their variance then gets this
  /// price, which rises up to this.
  double most_cancelling = 1.6;
  double first_variance_price = 0.003;
  double most_variance_price = 3;

  // Knots.

  /// Knots are evenly spaced in a mixture of the projections' distribution, with this share, and a uniform.
  double knot_quantile_share = 0.6;
  /// Enough intervals for each degree of freedom that the penalty, not the knots, limits the curve.
  double intervals_per_freedom = 1.7;
  Index least_intervals = 6;
  Index most_intervals = 60;
  /// Along each axis of a surface.
  Index most_surface_intervals = 14;
  /// Knots are placed anew when they should be this many times more, or fewer, or have drifted by this share.
  double knot_tolerance = 1.3;
  double knot_drift = 0.05;

  // Which inputs a term keeps.

  /// With more inputs than this, and fewer for each row, every term keeps only those that show evidence.
  Index selective_inputs = 32;
  double selective_inputs_per_row = 0.5;
  /// The false discovery rate there, and for a term that began as one input among few.
  double false_share = 0.3;
  double strict_false_share = 0.001;
  /// The same for the chosen model's other terms.
  double thinning_false_share = 0.05;
  /// A direction that would change by more of its deviation has only weak weights, and is left alone.
  double most_selection_change = 0.8;
};

}  // namespace ridgepursuit
