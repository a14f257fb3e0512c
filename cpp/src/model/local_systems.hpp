#pragma once

#include "model/neighbor_index.hpp"

namespace ridgepursuit {

/// The covariance exp(-distance^power) of two rows' residuals, where a residual is target - trust * fit.
/// The distance is the sum of the scaled gaps along the bands, or the root of the sum of their squares.
struct Kernel {
  Metric metric = Metric::absolute;
  /// By band, one over its width; 0 for a band that is not used.
  Vector scales;
  /// The variance of a row's own noise, over that of what it shares with its neighbours.
  double nugget = 1;
  double trust = 1;
  double power = 1;
  /// The variance of what a row shares.
  double amplitude = 1;
  /// A query solves for this many rows.
  Index neighbors = 0;

  /// Gradients list the logarithms of the scales, and then these.
  enum Parameter : std::uint8_t { kLogNugget, kTrust, kPower, kParameters };
};

/// The training rows of band kriging, one in each column. Targets and fits are centred.
struct KrigedRows {
  /// A row's coordinate along each band. The last bands are its fits.
  FloatMatrix points;
  FloatMatrix targets;
  /// The multiple of the nugget that each row has.
  FloatVector noises;

  Index size() const { return points.cols(); }
  Index outputs() const { return targets.rows(); }
  FloatMatrixRef fits() const { return points.bottomRows(outputs()); }
  /// The standard deviation along each band.
  Vector spreads() const;
};

/// The kriging equations of several queries, each with its own neighbours. Every query has one *lane* of the
/// vector registers, so all arithmetic is written as for a single query.
class LocalSystems {
 public:
  static constexpr Index kLanes = 4;
  using Lanes = Eigen::Array<double, kLanes, 1>;
  using LaneList = Eigen::Array<double, kLanes, Eigen::Dynamic>;

  /// The kernel outlives it.
  LocalSystems(const Kernel& kernel, Index outputs, bool needs_gradients);

  const Kernel& kernel() const { return *kernel_; }

  /// Gives a lane its query, and at most the kernel's number of rows. `fits` stands in for those rows' own.
  void load(Index lane, const VectorRef& point, const std::vector<Index>& near, const KrigedRows& rows,
            const FloatMatrixRef& fits);
  /// Solves the first `lanes` lanes, which must have been loaded.
  void solve(Index lanes);

  /// The predicted target, for each output.
  LaneList means() const;
  /// The variance of its error, over the amplitude.
  const Lanes& variances() const { return variances_; }
  /// The amplitude that the neighbours' residuals in the first output show, leaning on the kernel's own.
  Lanes amplitudes() const;
  /// The factor of a neighbour's residual in the mean.
  double weight(Index lane, Index neighbor) const { return weights_(lane, neighbor); }

  /// The gradient of the sum over lanes and outputs of by_mean * mean.
  Vector parameter_gradient(const LaneList& by_mean) const;
  /// The derivatives of one output's mean by the query's coordinates: lanes by bands.
  Matrix slopes(Index output) const;

 private:
  /// What is stored for each pair of points: their covariance and then its factor, and its two derivatives.
  enum Plane : std::uint8_t { kFactor, kByDistance, kByPower };

  Index query() const { return size_ - 1; }
  Index pair(Index i, Index j, Plane plane = kFactor) const { return (plane * size_ + i) * (size_ + 1) + j; }
  template <Metric metric>
  void find_distances();
  void find_covariances();
  void factorise();
  /// Multiply the neighbours' values by L^-1 and by L^-T, where L L' is their covariance.
  void solve_forward(LaneList& values) const;
  void solve_backward(LaneList& values) const;
  template <Metric metric>
  void add_pair_gradients(const LaneList& adjoint, Vector& gradient) const;

  Lanes variances_ = Lanes::Zero();
  Lanes neighbors_ = Lanes::Zero();
  const Kernel* kernel_;
  std::vector<Index> bands_;
  Index outputs_;
  /// The points: the neighbours, fillers of no weight, and last the query.
  Index size_;
  /// A column for each point, and each of its bands or outputs.
  LaneList points_, residuals_, fits_, noises_;
  /// The Cholesky factor has the inverses of its pivots on its diagonal.
  LaneList pairs_;
  /// The query's weight is -1.
  LaneList weights_;
  bool needs_gradients_;
};

}  // namespace ridgepursuit
