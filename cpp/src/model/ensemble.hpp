#pragma once

#include <string>

#include "model/term.hpp"
#include "ridgepursuit/model.hpp"
#include "base/parallel.hpp"

namespace ridgepursuit {

struct Neighbors;

/// z = (clip(x) - center) / scale, and link value = y_center + y_scale (intercept + sum of terms).
struct Scaling {
  Vector center, scale, clip_low, clip_high, seen_low, seen_high;
  Vector y_center, y_scale;
  /// Whether the response follows some input beyond its fences. Only fitting uses it.
  bool has_real_tails = false;

  double centered(double x, Index j) const {
    return std::min(clip_high[j], std::max(clip_low[j], x)) - center[j];
  }
  double standardised(double x, Index j) const { return centered(x, j) / scale[j]; }
  /// Rows of x, standardised.
  Matrix standardised(InputMatrix x) const;
};

/// The variance of one output's noise, piecewise linear in its standardised link value.
/// Under a log link it is relative to the squared mean.
struct NoiseCurve {
  Vector at = Vector::Zero(1);
  Vector variance = Vector::Zero(1);

  double operator()(double eta) const;
};

/// The contents of a Model.
struct Ensemble {
  /// The projections that prediction computes together.
  static constexpr Index kLanes = 8;

  Link link = Link::identity;
  Scaling scaling;
  Vector intercept;
  std::vector<Term> terms;
  /// Outputs by posterior draws, matching the terms' draws.
  Matrix intercept_draws;
  /// Of the terms on the training rows; empty when the terms are steps to replay.
  Matrix term_covariance;
  std::vector<NoiseCurve> noise;
  Vector importances;
  std::shared_ptr<const Neighbors> neighbors;
  std::string metadata;

  /// Derived by `seal`: directions over input scales, kLanes by inputs for each group of projections.
  Eigen::Matrix<double, kLanes, Eigen::Dynamic> lanes;

  Index inputs() const { return scaling.center.size(); }
  Index outputs() const { return intercept.size(); }
};

/// Finishes the data for prediction.
Model seal(Ensemble data);

/// The running sum after all terms, without the intercept, on standardised rows.
Matrix sum_terms(const std::vector<Term>& terms, const MatrixRef& z, Index outputs, const Runner& runner);

/// The posterior variance of intercept + sum of terms on standardised rows; zero without draws.
Matrix link_variance(const Ensemble& data, const MatrixRef& z, const Runner& runner);

/// The step along a draw by which errors are propagated as finite differences.
constexpr double kDrawStep = 1e-4;

}  // namespace ridgepursuit
