#pragma once

#include "model/calibration.hpp"
#include "model/estimates.hpp"
#include "model/soft_bands.hpp"

namespace ridgepursuit {

/// Where the rows of a unit, such as a subject, share their values along some bands, a query that shares them
/// with a neighbour is of a known unit. Its correction has other weights, and its variance another factor.
struct KnownUnits {
  std::vector<Index> bands;
  Vector stacking;
  double variance_factor = 1;
};

/// Band kriging, which corrects a global model by the residuals of each query's neighbours.
/// Without kernels it corrects nothing, and holds no rows.
struct Kriging {
  /// The link when it was fitted, and the model's output for each of its own. Classes may have been added
  /// since.
  Link link = Link::identity;
  std::vector<Index> outputs;
  SoftBands bands;
  KrigedRows rows;
  /// Each row's index in the caller's data.
  std::vector<Index> callers_rows;
  /// What was taken from each output's targets and fits.
  Vector center;
  std::vector<Kernel> kernels;
  /// A query seeks its neighbours in this many cells.
  Index cells = 0;
  /// The weights of the estimates' features.
  Vector stacking;
  std::optional<KnownUnits> known_units;
  /// Regression: an error's variance over the kernels', and the quantiles of errors over their deviations.
  NoiseCurve noise;
  Vector quantiles;
  /// Derived by `build_indexes`: one for each kernel.
  std::vector<NeighborIndex> indexes;

  void build_indexes(const Runner& runner);

  bool corrects() const { return !kernels.empty(); }
  /// At standardised rows z, where all the model's outputs have the standardised link values eta.
  Estimates estimate(const MatrixRef& z, const MatrixRef& eta) const;
  /// Adds the correction to eta, and returns the kernels' variances.
  Vector correct(const MatrixRef& z, Matrix& eta) const;
  /// Adds the correction's derivatives to those of eta: inputs by outputs, for each row in turn.
  void correct_slopes(const MatrixRef& z, const MatrixRef& eta, Matrix& slopes) const;
  /// The size of each training row's weight at one query, summed over the kernels.
  Vector weights(const MatrixRef& z, const MatrixRef& eta) const;

  bool is_consistent(Index inputs, Index model_outputs) const;
};

}  // namespace ridgepursuit
