#include "fit/neighbor_tuning.hpp"

#include <utility>

#include "base/indexing.hpp"
#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

/// The largest distinct directions of the model, then the axes of the most important inputs.
struct Candidates {
  Matrix directions;
  Index ridges = 0;
};

Candidates candidate_directions(const Ensemble& model, const Geometry& geometry, const Policy& policy) {
  Matrix found(model.inputs(), policy.ridge_bands + policy.axis_bands);
  Index size = 0;
  for (const Index m : ascending_by(count(model.terms), [&](Index k) { return -model.terms[k].spread; })) {
    for (const auto& direction : model.terms[m].directions.colwise()) {
      const Vector unit = geometry.unit(direction);
      const Vector correlations = cross(found.leftCols(size), product(geometry.covariance(), unit));
      if (size < policy.ridge_bands && (correlations.array().abs() < policy.band_correlation).all())
        found.col(size++) = unit;
    }
  }
  const Index ridges = size;
  for (const Index j : ascending(-model.importances)) {
    if (size < ridges + policy.axis_bands && geometry.covariance()(j, j) > 0)
      found.col(size++) = geometry.unit(Vector::Unit(model.inputs(), j));
  }
  return {found.leftCols(size), ridges};
}

Payload member_payload(const Member& member, Block rows, Objective loss, const Runner& runner) {
  const Matrix fit = sum_terms(member.terms, rows, runner);
  const Matrix eta = fit.array() + member.intercept[0];
  loss.adapt(rows.y(), eta, rows.weights());
  const Target target = loss.working_target(rows, eta, Vector::Ones(1));
  const Array weights = target.weights / target.weights.mean();
  Payload payload(4, rows.size);
  payload.row(0) = weights;
  payload.row(1) = weights * target.residual.array();
  payload.row(2) = weights * fit.array();
  payload.row(3).setZero();
  return payload;
}

/// A choice of bands, with its best blend and each query's gain in squared error.
struct BandTrial {
  /// Infinite for a band that is not used.
  Array half_widths;
  Blend blend = {};
  Array gains = {};
};

std::vector<Index> used_bands(const Array& half_widths) {
  std::vector<Index> used;
  for (Index b = 0; b < half_widths.size(); ++b) {
    if (half_widths[b] < kInfinity) used.push_back(b);
  }
  return used;
}

/// A sum's size in its own standard errors.
double significance(const Array& gains) {
  return gains.sum() / std::sqrt((gains - gains.mean()).square().sum() + 1e-300);
}

/// Scores bands by correcting each member at rows that it has not seen, from the rows that it has.
/// A member that has seen every row leaves the query out of the sums only, which understates the gain.
class Tuner {
 public:
  Tuner(const std::vector<Member>& members, Block rows, const Matrix& directions, const Objective& loss,
        std::optional<double> w, const Policy& policy, const Runner& runner)
      : projections_(rows.project(directions).cast<float>()),
        grid_(w ? std::vector{*w} : policy.neighbor_ws),
        policy_(&policy),
        runner_(&runner) {
    const Index each = std::clamp(policy.neighbor_pairs / rows.size, policy.least_neighbor_queries,
                                  policy.most_neighbor_queries) /
                           count(members) +
                       1;
    for (const Member& member : members) {
      MemberRows own_rows{member_payload(member, rows, loss, runner), {}, count(own_)};
      for (Index i = 0; member.unseen.empty() && i < std::min(each, rows.size); ++i)
        own_rows.queries.push_back(i);
      own_rows.queries.insert(own_rows.queries.end(), member.unseen.begin(),
                              member.unseen.begin() + std::min(each, count(member.unseen)));
      for (const Index i : own_rows.queries) own_.emplace_back(own_rows.payload.col(i));
      for (const Index i : member.unseen) own_rows.payload.col(i).setZero();
      members_.push_back(std::move(own_rows));
    }
  }

  BandTrial evaluate(const Array& half_widths) const {
    const std::vector<Index> used = used_bands(half_widths);
    const Index width = count(used) + 1;
    const FloatMatrix rows = projections_(Eigen::all, used);
    const FloatVector widths = half_widths(used).cast<float>();
    Payload sums(4, width * count(own_));
    for (const MemberRows& own_rows : members_) {
      const FloatMatrix queries = rows(own_rows.queries, Eigen::all);
      runner_->for_blocks(queries.rows(), 32, real(rows.rows()), [&](Index first, Index size) {
        runner_->poll();
        auto out = sums.middleCols(width * (own_rows.first + first), width * size);
        out = sum_by_misses(rows, own_rows.payload, queries.middleRows(first, size), widths);
        for (Index q = 0; q < size; ++q) {
          out.col(width * q) -= own_rows.payload.col(own_rows.queries[first + q]);
          if (out(0, width * q) < 1e-9 * own_[own_rows.first + first + q][0]) out.col(width * q).setZero();
        }
      });
    }
    std::vector<BandTrial> trials(grid_.size(), BandTrial{half_widths});
    runner_->for_each(count(grid_), 2e3 * real(count(own_)),
                      [&](Index k) { fit_blend(sums, grid_[k], trials[k]); });
    return *std::max_element(trials.begin(), trials.end(), [](const BandTrial& a, const BandTrial& b) {
      return a.gains.sum() < b.gains.sum();
    });
  }

 private:
  struct MemberRows {
    Payload payload;
    std::vector<Index> queries;
    /// The place of its first query among all.
    Index first;
  };

  /// The best shrinkage on a grid, with least-squares values for the gain and the pull.
  void fit_blend(const Payload& sums, double w, BandTrial& trial) const {
    const Index n = count(own_);
    const Index width = sums.cols() / n;
    Blend blend{w};
    Payload totals(4, n);
    for (Index q = 0; q < n; ++q) totals.col(q) = blend.total(sums.middleCols(width * q, width));
    const double typical = std::max(median(totals.row(0)), 1e-100);
    trial.gains.setZero(n);
    trial.blend = blend;
    for (const double share : policy_->neighbor_shrinkages) {
      blend.shrinkage = share * typical;
      Matrix features(n, 3);
      for (Index q = 0; q < n; ++q) {
        const Eigen::Vector4d& own = own_[q];
        features.row(q) << blend.features(totals.col(q), own[2] / own[0]).transpose(), own[1] / own[0];
        features.row(q) *= std::sqrt(own[0]);
      }
      const Matrix moments = cross(features, features);
      blend.pull = 0;
      for (int sweep = 0; sweep < 3; ++sweep) {
        blend.gain = std::clamp((moments(0, 2) - blend.pull * moments(0, 1)) / (moments(0, 0) + 1e-300), 0.0,
                                policy_->most_neighbor_gain);
        blend.pull =
            std::clamp((moments(1, 2) - blend.gain * moments(0, 1)) / (moments(1, 1) + 1e-300), 0.0, 1.0);
      }
      const Array correction = blend.gain * features.col(0) + blend.pull * features.col(1);
      const Array gains = correction * (2 * features.col(2).array() - correction);
      if (gains.sum() > trial.gains.sum()) trial = {trial.half_widths, blend, gains};
    }
  }

  FloatMatrix projections_;
  std::vector<double> grid_;
  const Policy* policy_;
  const Runner* runner_;
  std::vector<MemberRows> members_;
  /// Each query's own payload.
  std::vector<Eigen::Vector4d> own_;
};

/// Tunes on evenly spaced rows, which take in some of each member's unseen ones.
Tuner thinned_tuner(std::vector<Member> members, Block rows, const Matrix& directions, const Objective& loss,
                    std::optional<double> w, const Policy& policy, const Runner& runner) {
  const Index stride = ceil_div(rows.size, policy.growth_rows);
  std::vector<Index> chosen;
  for (Index i = 0; i < rows.size; i += stride) chosen.push_back(i);
  for (Member& member : members) {
    for (const Index i : std::exchange(member.unseen, {})) {
      if (i % stride == 0) member.unseen.push_back(i / stride);
    }
  }
  return {members, RowSource(rows, chosen, runner).all(), directions, loss, w, policy, runner};
}

/// One width for all ridges, all axes or both; then each band's own, where that clearly gains.
BandTrial choose_bands(const Tuner& tuner, const Candidates& candidates, std::optional<double> epsilon,
                       const Policy& policy) {
  const Index bands = candidates.directions.cols();
  std::optional<BandTrial> best;
  for (const double width : epsilon ? std::vector{*epsilon} : policy.band_widths) {
    for (const auto& [first, end] :
         {std::pair{Index{0}, bands}, {0, candidates.ridges}, {candidates.ridges, bands}}) {
      Array half_widths = Array::Constant(bands, kInfinity);
      half_widths.segment(first, end - first) = width;
      BandTrial trial = tuner.evaluate(half_widths);
      if (!best || trial.gains.sum() > best->gains.sum()) best = std::move(trial);
    }
  }
  for (int sweep = 0, changes = 1; sweep < policy.band_sweeps && changes > 0 && !epsilon &&
                                   significance(best->gains) > policy.band_tuning_errors;
       ++sweep) {
    changes = 0;
    for (Index b = bands - 1; b >= 0; --b) {
      const double now = best->half_widths[b];
      for (const double width :
           now < kInfinity ? std::vector{kInfinity, now / policy.band_narrowing, now * policy.band_widening}
                           : policy.new_band_widths) {
        Array half_widths = best->half_widths;
        half_widths[b] = width;
        BandTrial trial = tuner.evaluate(half_widths);
        if (significance(trial.gains - best->gains) < policy.band_change_errors) continue;
        best = std::move(trial);
        ++changes;
      }
    }
  }
  return *best;
}

}  // namespace

Neighbors tune_neighbors(const Ensemble& model, const std::vector<Member>& members, Block rows,
                         const Objective& loss, const NeighborOptions& options, const Policy& policy,
                         const Runner& runner) {
  const Candidates candidates = candidate_directions(model, geometry_of(rows), policy);
  const Tuner tuner = thinned_tuner(members, rows, candidates.directions, loss, options.w, policy, runner);
  const BandTrial best = choose_bands(tuner, candidates, options.epsilon, policy);
  const std::vector<Index> used = used_bands(best.half_widths);
  Neighbors neighbors{columns_of(candidates.directions, used), best.half_widths(used).cast<float>(),
                      FloatMatrix(rows.size, count(used)),
                      member_payload({model.terms, model.intercept}, rows, loss, runner), best.blend};
  neighbors.payload.row(3) =
      Vector::NullaryExpr(rows.size, [&](Index i) { return real(rows.source->callers_rows()[i]); });
  runner.for_blocks(rows.size, 1024, 50, [&](Index first, Index size) {
    Matrix scratch;
    neighbors.projections.middleRows(first, size) = neighbors.project(rows.slice(first, size).dense(scratch));
  });

  const double trust =
      std::max(1 - policy.chance_squared_errors / (square(significance(best.gains)) + 1e-300), 0.0);
  neighbors.blend.gain *= trust;
  neighbors.blend.pull *= trust * policy.pull_share;
  return neighbors;
}

}  // namespace ridgepursuit
