#include "fit/neighbor_tuning.hpp"

#include <utility>

namespace ridgepursuit {
namespace {

constexpr Index kRidgeBands = 12;
constexpr Index kAxisBands = 24;
constexpr Index kTuningRows = 1 << 17;

/// The largest distinct directions of the model, then the axes of the most important inputs.
struct Candidates {
  Matrix directions;
  Index ridges = 0;
};

Candidates candidate_directions(const Ensemble& model, const Geometry& geometry) {
  Matrix found(model.inputs(), kRidgeBands + kAxisBands);
  Index size = 0;
  for (const Index m :
       ascending(Vector::NullaryExpr(count(model.terms), [&](Index k) { return -model.terms[k].spread; }))) {
    for (const auto& direction : model.terms[m].directions.colwise()) {
      const Vector unit = geometry.unit(direction);
      const Vector correlations = cross(found.leftCols(size), product(geometry.covariance(), unit));
      if (size < kRidgeBands && (correlations.array().abs() < 0.95).all()) found.col(size++) = unit;
    }
  }
  const Index ridges = size;
  for (const Index j : ascending(-model.importances)) {
    if (size < ridges + kAxisBands && geometry.covariance()(j, j) > 0)
      found.col(size++) = geometry.unit(Vector::Unit(model.inputs(), j));
  }
  return {found.leftCols(size), ridges};
}

Payload member_payload(const Member& member, Block rows, Loss loss, const Runner& runner) {
  const Matrix fit = sum_terms(member.terms, rows.z(), 1, runner);
  const Matrix eta = fit.array() + member.intercept[0];
  loss.adapt(rows.y(), eta, rows.weights());
  const Target target = working_target(loss, rows, eta, Vector::Ones(1));
  const Array weights = target.weights / target.weights.mean();
  Payload payload(4, rows.size);
  payload.row(0) = weights;
  payload.row(1) = weights * target.residual.array();
  payload.row(2) = weights * fit.array();
  payload.row(3).setZero();
  return payload;
}

/// A choice of bands, with its best blend and each query's gain in squared error.
struct Trial {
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
  Tuner(const std::vector<Member>& members, Block rows, const Matrix& directions, const Loss& loss,
        std::optional<double> w, const Runner& runner)
      : projections_(product(rows.z(), directions).cast<float>()),
        grid_(w ? std::vector{*w} : std::vector{0.7, 0.5, 0.35, 0.25, 0.15, 0.08, 0.03}),
        runner_(&runner) {
    const Index each = std::clamp<Index>(40000000 / rows.size, 1000, 4000) / count(members) + 1;
    for (const Member& member : members) {
      Fold fold{member_payload(member, rows, loss, runner), {}, count(own_)};
      for (Index i = 0; member.unseen.empty() && i < std::min(each, rows.size); ++i)
        fold.queries.push_back(i);
      fold.queries.insert(fold.queries.end(), member.unseen.begin(),
                          member.unseen.begin() + std::min(each, count(member.unseen)));
      for (const Index i : fold.queries) own_.emplace_back(fold.payload.col(i));
      fold.payload(Eigen::all, member.unseen).setZero();
      folds_.push_back(std::move(fold));
    }
  }

  Trial evaluate(const Array& half_widths) const {
    const std::vector<Index> used = used_bands(half_widths);
    const Index width = count(used) + 1;
    const FloatMatrix rows = projections_(Eigen::all, used);
    const FloatVector widths = half_widths(used).cast<float>();
    Payload sums(4, width * count(own_));
    for (const Fold& fold : folds_) {
      const FloatMatrix queries = rows(fold.queries, Eigen::all);
      runner_->for_blocks(queries.rows(), 32, real(rows.rows()), [&](Index first, Index size) {
        runner_->poll();
        auto out = sums.middleCols(width * (fold.first + first), width * size);
        out = sum_by_misses(rows, fold.payload, queries.middleRows(first, size), widths);
        for (Index q = 0; q < size; ++q) {
          out.col(width * q) -= fold.payload.col(fold.queries[first + q]);
          if (out(0, width * q) < 1e-9 * own_[fold.first + first + q][0]) out.col(width * q).setZero();
        }
      });
    }
    std::vector<Trial> trials(grid_.size(), Trial{half_widths});
    runner_->for_each(count(grid_), 2e3 * real(count(own_)),
                      [&](Index k) { fit_blend(sums, grid_[k], trials[k]); });
    return *std::max_element(trials.begin(), trials.end(),
                             [](const Trial& a, const Trial& b) { return a.gains.sum() < b.gains.sum(); });
  }

 private:
  struct Fold {
    Payload payload;
    std::vector<Index> queries;
    /// The place of its first query among all.
    Index first;
  };

  /// The best shrinkage on a grid, with least-squares values for the gain and the pull.
  void fit_blend(const Payload& sums, double w, Trial& trial) const {
    const Index n = count(own_);
    const Index width = sums.cols() / n;
    Blend blend{w};
    Payload totals(4, n);
    for (Index q = 0; q < n; ++q) totals.col(q) = blend.total(sums.middleCols(width * q, width));
    const double typical = std::max(median(totals.row(0)), 1e-100);
    trial.gains.setZero(n);
    trial.blend = blend;
    for (const double share : {0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 1e2, 1e3, 1e4, 1e6}) {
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
        blend.gain =
            std::clamp((moments(0, 2) - blend.pull * moments(0, 1)) / (moments(0, 0) + 1e-300), 0.0, 2.0);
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
  const Runner* runner_;
  std::vector<Fold> folds_;
  /// Each query's own payload.
  std::vector<Eigen::Vector4d> own_;
};

/// Tunes on evenly spaced rows, which take in some of each member's unseen ones.
Tuner thinned_tuner(std::vector<Member> members, Block rows, const Matrix& directions, const Loss& loss,
                    std::optional<double> w, const Runner& runner) {
  const Index stride = ceil_div(rows.size, kTuningRows);
  std::vector<Index> chosen;
  for (Index i = 0; i < rows.size; i += stride) chosen.push_back(i);
  for (Member& member : members) {
    for (const Index i : std::exchange(member.unseen, {})) {
      if (i % stride == 0) member.unseen.push_back(i / stride);
    }
  }
  return {members, RowSource(rows, chosen).training(), directions, loss, w, runner};
}

/// One width for all ridges, all axes or both; then each band's own, where that clearly gains.
Trial choose_bands(const Tuner& tuner, const Candidates& candidates, std::optional<double> epsilon) {
  const Index bands = candidates.directions.cols();
  std::optional<Trial> best;
  for (const double width : epsilon ? std::vector{*epsilon} : std::vector{0.25, 0.1, 0.5, 1.0}) {
    for (const auto& [first, end] :
         {std::pair{Index{0}, bands}, {0, candidates.ridges}, {candidates.ridges, bands}}) {
      Array half_widths = Array::Constant(bands, kInfinity);
      half_widths.segment(first, end - first) = width;
      Trial trial = tuner.evaluate(half_widths);
      if (!best || trial.gains.sum() > best->gains.sum()) best = std::move(trial);
    }
  }
  for (int sweep = 0, changes = 1; sweep < 2 && changes > 0 && !epsilon && significance(best->gains) > 2.5;
       ++sweep) {
    changes = 0;
    for (Index b = bands - 1; b >= 0; --b) {
      const double now = best->half_widths[b];
      for (const double width :
           now < kInfinity ? std::vector{kInfinity, now / 4, now * 2.5} : std::vector{0.05, 0.5}) {
        Array half_widths = best->half_widths;
        half_widths[b] = width;
        Trial trial = tuner.evaluate(half_widths);
        if (significance(trial.gains - best->gains) < 1.5) continue;
        best = std::move(trial);
        ++changes;
      }
    }
  }
  return *best;
}

}  // namespace

Neighbors tune_neighbors(const Ensemble& model, const std::vector<Member>& members, const RowSource& sample,
                         const Loss& loss, const NeighborOptions& options, const Runner& runner) {
  const Block rows = sample.training();
  const Candidates candidates = candidate_directions(model, sample.geometry);
  const Tuner tuner = thinned_tuner(members, rows, candidates.directions, loss, options.w, runner);
  const Trial best = choose_bands(tuner, candidates, options.epsilon);
  const std::vector<Index> used = used_bands(best.half_widths);
  Neighbors neighbors{candidates.directions(Eigen::all, used), best.half_widths(used).cast<float>(),
                      FloatMatrix(rows.size, count(used)),
                      member_payload({model.terms, model.intercept}, rows, loss, runner), best.blend};
  neighbors.payload.row(3) =
      Vector::NullaryExpr(rows.size, [&](Index i) { return real(sample.source_rows[i]); });
  runner.for_blocks(rows.size, 1024, 50, [&](Index first, Index size) {
    neighbors.projections.middleRows(first, size) = neighbors.project(rows.slice(first, size).z());
  });
  // The best of many trials looks better than it is, so a gain that chance could give is shrunk away.
  const double trust = std::max(1 - 6 / (square(significance(best.gains)) + 1e-300), 0.0);
  neighbors.blend.gain *= trust;
  neighbors.blend.pull *= trust * 0.7;
  return neighbors;
}

}  // namespace ridgepursuit
