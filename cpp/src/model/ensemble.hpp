#pragma once

#include <functional>
#include <string>

#include "base/parallel.hpp"
#include "model/calibration.hpp"
#include "model/encoder.hpp"
#include "model/kriging.hpp"
#include "model/term.hpp"
#include "ridgepursuit/model.hpp"

namespace ridgepursuit {

struct Neighbors;

/// The contents of a Model.
struct Ensemble {
  /// The projections that prediction computes together.
  static constexpr Index kLanes = 8;

  /// Shared, because its levels may be many and models are derived from each other by copying.
  std::shared_ptr<const Schema> schema;
  /// Models of format 1 have none. Their deviations ignore missing cells and unseen levels.
  std::shared_ptr<const Imputer> imputer;
  Link link = Link::identity;
  Scaling scaling;
  Vector intercept;
  std::vector<Term> terms;
  /// Outputs by posterior draws, matching the terms' draws.
  Matrix intercept_draws;
  /// Of the terms on the training rows; empty when the terms are steps to replay.
  Matrix term_covariance;
  std::vector<NoiseCurve> noise;
  /// Classifiers, and models of format 1, have none.
  std::shared_ptr<const Calibration> calibration;
  /// By input. A column's importance is the sum over its inputs.
  Vector importances;
  /// At most one of these corrects the terms.
  std::shared_ptr<const Neighbors> neighbors;
  std::shared_ptr<const Kriging> kriging;
  std::string metadata;

  /// Derived by `seal`: directions over input scales, kLanes by inputs for each group of projections.
  Matrix lanes;
  /// Derived by `seal`: whether a finite raw row needs no encoding.
  bool has_plain_schema = false;

  Index inputs() const { return scaling.center.size(); }
  Index outputs() const { return intercept.size(); }
  /// An output's link value, kept within its limits.
  double bounded(double link_value, Index k) const {
    if (!calibration || link != Link::log) return link_value;
    return std::clamp(link_value, scaling.y_center[k] + calibration->link_limits(0, k),
                      scaling.y_center[k] + calibration->link_limits(1, k));
  }
  bool is_kriged() const { return kriging && kriging->corrects(); }
  void drop_correction() {
    neighbors.reset();
    kriging.reset();
  }
  Encoder encoder() const { return {*schema, scaling, imputer.get()}; }
};

/// Finishes the data for prediction. Without a schema, the inputs become the columns.
Model seal(Ensemble data);

/// Gives the projections on some directions of `size` standardised rows from `first` on.
using Projector = std::function<Matrix(Index first, Index size, const Matrix& directions)>;

/// The running sum after all terms, without the intercept.
Matrix sum_terms(const std::vector<Term>& terms, Index rows, Index outputs, const Projector& project,
                 const Runner& runner);

/// The posterior variance of intercept + sum of terms on standardised rows; zero without draws.
Matrix link_variance(const Ensemble& data, const MatrixRef& z, const Runner& runner);

/// The step along a draw by which errors are propagated as finite differences.
constexpr double kDrawStep = 1e-4;

}  // namespace ridgepursuit
