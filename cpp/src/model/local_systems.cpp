#include "model/local_systems.hpp"

#include <array>

#include "base/memory.hpp"

namespace ridgepursuit {
namespace {

using Lanes = LocalSystems::Lanes;
using LaneList = LocalSystems::LaneList;

/// Loops over pairs take this many points at once, whose sums stay in registers.
constexpr Index kGroup = 8;
using Group = std::array<Lanes, kGroup>;

constexpr double kFillerNoise = 1e30;
/// Beyond this exponent a covariance is nothing, and smaller numbers would be slow.
constexpr double kLargestExponent = 50;
constexpr double kLeastDistance = 1e-30;

template <Metric metric>
Lanes distance_of(const Lanes& gap) {
  if constexpr (metric == Metric::absolute) return gap.abs();
  return gap.square();
}

}  // namespace

Vector KrigedRows::spreads() const {
  constexpr Index kMeasuredRows = 4096;
  const Matrix some = points.leftCols(std::min(size(), kMeasuredRows)).cast<double>();
  const Vector means = some.rowwise().mean();
  return (some.colwise() - means).rowwise().norm() / std::sqrt(real(some.cols()));
}

LocalSystems::LocalSystems(const Kernel& kernel, Index outputs, bool needs_gradients)
    : kernel_(&kernel),
      outputs_(outputs),
      size_(kGroup * ceil_div(kernel.neighbors + 1, kGroup)),
      residuals_(kLanes, size_ * outputs),
      fits_(kLanes, size_ * outputs),
      noises_(kLanes, size_),
      pairs_(kLanes, pair(size_, 0, needs_gradients ? kByPower : kFactor)),
      weights_(kLanes, size_),
      needs_gradients_(needs_gradients) {
  for (Index b = 0; b < kernel.scales.size(); ++b) {
    if (kernel.scales[b] > 0) bands_.push_back(b);
  }
  points_.resize(kLanes, size_ * count(bands_));
}

void LocalSystems::load(Index lane, const VectorRef& point, const std::vector<Index>& near,
                        const KrigedRows& rows, const FloatMatrixRef& fits) {
  const Index bands = count(bands_);
  const Index first_fit = point.size() - outputs_;
  neighbors_[lane] = real(count(near));
  for (const Index i : near) {
    prefetch(&rows.points(0, i), rows.points.rows());
    prefetch(&rows.targets(0, i), outputs_);
    prefetch(&rows.noises[i], 1);
  }
  const auto put = [&](Index i, const auto* coordinates, const auto* own_fits, const float* targets) {
    for (Index b = 0; b < bands; ++b) {
      const Index band = bands_[b];
      points_(lane, i * bands + b) =
          kernel_->scales[band] * (band < first_fit ? coordinates[band] : own_fits[band - first_fit]);
    }
    for (Index k = 0; k < outputs_; ++k) {
      fits_(lane, i * outputs_ + k) = own_fits[k];
      residuals_(lane, i * outputs_ + k) = (targets ? targets[k] : 0) - kernel_->trust * own_fits[k];
    }
  };
  for (Index i = 0; i < count(near); ++i) {
    put(i, &rows.points(0, near[i]), fits.col(near[i]).data(), &rows.targets(0, near[i]));
    noises_(lane, i) = kernel_->nugget * rows.noises[near[i]];
  }
  for (Index i = count(near); i < size_; ++i) {
    put(i, point.data(), point.data() + first_fit, nullptr);
    noises_(lane, i) = i == query() ? kernel_->nugget : kFillerNoise;
  }
}

template <Metric metric>
void LocalSystems::find_distances() {
  const Index bands = count(bands_);
  for (Index i = 0; i < size_; ++i) {
    for (Index j = 0; j <= i; j += kGroup) {
      Group distances;
      distances.fill(Lanes::Constant(kLeastDistance));
      for (Index b = 0; b < bands; ++b) {
        const Lanes own = points_.col(i * bands + b);
        for (Index g = 0; g < kGroup; ++g)
          distances[g] += distance_of<metric>(own - points_.col((j + g) * bands + b));
      }
      for (Index g = 0; g < kGroup; ++g) pairs_.col(pair(i, j + g)) = distances[g];
    }
  }
}

void LocalSystems::find_covariances() {
  const double half = kernel_->metric == Metric::absolute ? 1 : 0.5;
  const double power = kernel_->power;
  Array logarithms = Array::Zero(kLanes * size_);
  Array exponents(kLanes * size_);
  for (Index i = 0; i < size_; ++i) {
    // A row of pairs at a time, so that the functions' long chains of operations overlap.
    const auto row = [&](Plane plane) {
      return Eigen::Map<Array>(&pairs_(0, pair(i, 0, plane)), kLanes * i);
    };
    auto logarithm = logarithms.head(kLanes * i);
    auto exponent = exponents.head(kLanes * i);
    if (half * power == 1) {
      exponent = row(kFactor).min(kLargestExponent);
    } else {
      logarithm = half * row(kFactor).log();
      exponent = (power * logarithm).exp().min(kLargestExponent);
    }
    if (needs_gradients_) row(kByDistance) = -power * exponent / row(kFactor);
    row(kFactor) = (-exponent).exp();
    pairs_.col(pair(i, i)) = 1 + noises_.col(i);
    if (!needs_gradients_) continue;
    row(kByDistance) *= row(kFactor);
    row(kByPower) = -row(kFactor) * exponent * logarithm;
  }
}

// Two columns at a time, which share their reads of the columns before them.
void LocalSystems::factorise() {
  constexpr Index kRows = kGroup / 2;
  // Only rounding could take a pivot below its point's own noise. The last one is the query's.
  const auto inverse_root = [&](const Lanes& pivot, Index j) -> Lanes {
    variances_ = pivot.max(noises_.col(j));
    return variances_.sqrt().inverse();
  };
  for (Index j = 0; j < size_; j += 2) {
    Lanes first_inverse = Lanes::Zero();
    Lanes second_inverse = first_inverse;
    Lanes between = first_inverse;
    for (Index i = j / kRows * kRows; i < size_; i += kRows) {
      Group rest;
      for (Index g = 0; g < kGroup; ++g) rest[g] = pairs_.col(pair(i + g / 2, j + g % 2));
      for (Index m = 0; m < j; ++m) {
        for (Index g = 0; g < kGroup; ++g)
          rest[g] -= pairs_.col(pair(i + g / 2, m)) * pairs_.col(pair(j + g % 2, m));
      }
      for (Index r = 0; r < kRows; ++r) {
        if (i + r == j) first_inverse = inverse_root(rest[2 * r], j);
        const Lanes first = rest[2 * r] * first_inverse;
        if (i + r == j + 1) {
          between = first;
          second_inverse = inverse_root(rest[2 * r + 1] - first.square(), j + 1);
        }
        pairs_.col(pair(i + r, j)) = first;
        pairs_.col(pair(i + r, j + 1)) = (rest[2 * r + 1] - first * between) * second_inverse;
      }
    }
    pairs_.col(pair(j, j)) = first_inverse;
    pairs_.col(pair(j + 1, j + 1)) = second_inverse;
  }
}

void LocalSystems::solve_forward(LaneList& values) const {
  for (Index i = 0; i < query(); ++i) {
    Lanes rest = values.col(i);
    for (Index j = 0; j < i; ++j) rest -= pairs_.col(pair(i, j)) * values.col(j);
    values.col(i) = rest * pairs_.col(pair(i, i));
  }
}

void LocalSystems::solve_backward(LaneList& values) const {
  for (Index i = query() - 1; i >= 0; --i) {
    const Lanes solved = values.col(i) * pairs_.col(pair(i, i));
    values.col(i) = solved;
    for (Index j = 0; j < i; ++j) values.col(j) -= pairs_.col(pair(i, j)) * solved;
  }
}

void LocalSystems::solve(Index lanes) {
  for (Index lane = lanes; lane < kLanes; ++lane) {
    for (LaneList* list : {&points_, &residuals_, &fits_, &noises_}) {
      for (Index i = 0; i < list->cols(); ++i) (*list)(lane, i) = (*list)(0, i);
    }
  }
  kernel_->metric == Metric::absolute ? find_distances<Metric::absolute>()
                                      : find_distances<Metric::squared>();
  find_covariances();
  factorise();
  weights_ = pairs_.middleCols(pair(query(), 0), size_);
  solve_backward(weights_);
  weights_.col(query()) = -1;
}

LaneList LocalSystems::means() const {
  LaneList sums = LaneList::Zero(kLanes, outputs_);
  for (Index i = 0; i < size_; ++i) {
    for (Index k = 0; k < outputs_; ++k) sums.col(k) += weights_.col(i) * residuals_.col(i * outputs_ + k);
  }
  return sums;
}

Lanes LocalSystems::amplitudes() const {
  constexpr double kPriorRows = 6;
  LaneList whitened = residuals_(Eigen::all, Eigen::seqN(0, query(), outputs_));
  solve_forward(whitened);
  return (whitened.square().rowwise().sum() + kPriorRows * kernel_->amplitude) / (neighbors_ + kPriorRows);
}

template <Metric metric>
void LocalSystems::add_pair_gradients(const LaneList& adjoint, Vector& gradient) const {
  const Index bands = count(bands_);
  LaneList by_band = LaneList::Zero(kLanes, bands);
  Lanes by_power = Lanes::Zero();
  for (Index i = 1; i < size_; ++i) {
    for (Index j = 0; j < i; j += kGroup) {
      Group pulls;
      pulls.fill(Lanes::Zero());
      for (Index g = 0; g < kGroup && j + g < i; ++g) {
        const Lanes by_covariance =
            weights_.col(i) * adjoint.col(j + g) + adjoint.col(i) * weights_.col(j + g);
        pulls[g] = by_covariance * pairs_.col(pair(i, j + g, kByDistance));
        by_power += by_covariance * pairs_.col(pair(i, j + g, kByPower));
      }
      for (Index b = 0; b < bands; ++b) {
        const Lanes own = points_.col(i * bands + b);
        Lanes sum = by_band.col(b);
        for (Index g = 0; g < kGroup; ++g)
          sum += pulls[g] * distance_of<metric>(own - points_.col((j + g) * bands + b));
        by_band.col(b) = sum;
      }
    }
  }
  for (Index b = 0; b < bands; ++b) gradient[bands_[b]] = by_band.col(b).sum();
  gradient[kernel_->scales.size() + Kernel::kPower] = by_power.sum();
}

// With the weights b, a change dK of all points' covariance moves a mean by -b' dK K^-1 residuals.
// So the sum moves by b' dK adjoint, with the adjoint below.
Vector LocalSystems::parameter_gradient(const LaneList& by_mean) const {
  LaneList adjoint = LaneList::Zero(kLanes, size_);
  Lanes by_trust = Lanes::Zero();
  for (Index i = 0; i < size_; ++i) {
    for (Index k = 0; k < outputs_; ++k) {
      adjoint.col(i) -= by_mean.col(k) * residuals_.col(i * outputs_ + k);
      by_trust -= by_mean.col(k) * weights_.col(i) * fits_.col(i * outputs_ + k);
    }
  }
  solve_forward(adjoint);
  solve_backward(adjoint);
  adjoint.col(query()) = 0;

  Vector gradient = Vector::Zero(kernel_->scales.size() + Kernel::kParameters);
  kernel_->metric == Metric::absolute ? add_pair_gradients<Metric::absolute>(adjoint, gradient)
                                      : add_pair_gradients<Metric::squared>(adjoint, gradient);
  gradient[kernel_->scales.size() + Kernel::kLogNugget] = (weights_ * adjoint * noises_).sum();
  gradient[kernel_->scales.size() + Kernel::kTrust] = by_trust.sum();
  return gradient;
}

Matrix LocalSystems::slopes(Index output) const {
  // Rows are stored in single precision, so a smaller gap is a tie. A kink there counts by its mean slope.
  constexpr double kTie = 1e-6;
  const Index bands = count(bands_);
  LaneList solved = residuals_(Eigen::all, Eigen::seqN(output, query(), outputs_));
  solve_forward(solved);
  solve_backward(solved);
  Matrix slopes = Matrix::Zero(kLanes, kernel_->scales.size());
  for (Index i = 0; i < query(); ++i) {
    const Lanes pull = solved.col(i) * pairs_.col(pair(query(), i, kByDistance));
    for (Index b = 0; b < bands; ++b) {
      const double scale = kernel_->scales[bands_[b]];
      const Lanes gap = points_.col(query() * bands + b) - points_.col(i * bands + b);
      const Lanes change = kernel_->metric == Metric::absolute ? Lanes(gap.sign()) : gap;
      slopes.col(bands_[b]).array() += (gap.abs() > kTie * scale).select(scale * pull * change, 0);
    }
  }
  slopes.col(slopes.cols() - outputs_ + output).array() += kernel_->trust;
  return slopes;
}

}  // namespace ridgepursuit
