#include "base/indexing.hpp"
#include "optimise/closest_spline.hpp"
#include "optimise/levenberg_marquardt.hpp"
#include "optimise/spline_fit.hpp"
#include "propose/search.hpp"
#include "propose/smoother.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kPartRows = 8192;

Index fit_window(double span, Index rows, const SearchPolicy& policy) {
  return std::max(window_size(span, rows), std::min(rows, policy.least_window));
}

/// The smooths S r and S f along one direction, and the best step that they allow.
struct Smooths {
  Vector t;
  /// Columns are r, and f if the step is relaxed.
  Matrix value, slope;
  std::optional<Band> band;
  /// (alpha, beta)
  std::array<double, 2> relaxation{};
  double criterion = kInfinity;

  int side(Index i) const { return band && !band->contains(t[i]) ? 1 : 0; }
  /// h = S r + alpha S f, from `value` or `slope`.
  double combined(const Matrix& smooths, Index i, int on_side) const {
    return smooths(i, 0) + relaxation[on_side] * smooths(i, smooths.cols() - 1);
  }
};

template <int Responses>
Smooths smooth_along(const Target& target, const Vector& direction, Vector t, double span,
                     const SearchSettings& settings, const Geometry& geometry, const Runner& runner) {
  const Index n = target.rows.size;
  Smooths result{std::move(t), Matrix(n, Responses), Matrix(n, Responses), {}};
  if (settings.band) result.band = settings.band->along(direction, geometry);
  std::array<InputVector, Responses> responses{view(target.residual)};
  if constexpr (Responses == 2) responses[1] = view(target.fitted);
  const Smoother<Responses> smoother(view(result.t), responses, view(target.weights),
                                     settings.policy->extra_window_variance, runner);
  Vector leverage(n);
  smoother.evaluate(fit_window(span, n, *settings.policy), [&](Index i, const LocalLine<Responses>& line) {
    const Index row = smoother.row(i);
    for (int r = 0; r < Responses; ++r) {
      result.value(row, r) = line.value[r];
      result.slope(row, r) = line.slope[r];
    }
    leverage[row] = smoother.weight(i) * line.influence;
  });

  // The error is e + alpha g, with e = (I - S) r and g = (I - S) f: one clipped least-squares line a side.
  struct Sums {
    BandErrors errors;
    Eigen::Array2d eg = Eigen::Array2d::Zero();
    Eigen::Array2d gg = Eigen::Array2d::Zero();
  };
  const auto sum_part = [&](Index first, Index size) {
    Sums sums;
    for (Index i = first; i < first + size; ++i) {
      const int side = result.side(i);
      const double weight =
          target.weights[i] * (settings.span ? 1 : square(leave_one_out_factor(leverage[i])));
      const double e = target.residual[i] - result.value(i, 0);
      sums.errors.band_rows += 1 - side;
      sums.errors.before[side] += target.weights[i] * square(target.residual[i]);
      sums.errors.after[side] += weight * e * e;
      if constexpr (Responses == 2) {
        const double g = target.fitted[i] - result.value(i, 1);
        sums.eg[side] += weight * e * g;
        sums.gg[side] += weight * g * g;
      }
    }
    return sums;
  };
  auto [errors, eg, gg] = Sums();
  for (const Sums& part : runner.map_parts(n, kPartRows, 4, sum_part)) {
    errors += part.errors;
    eg += part.eg;
    gg += part.gg;
  }
  for (const int side : {0, 1}) {
    if (gg[side] <= 1e-12 * errors.before[side]) continue;
    const double alpha = result.relaxation[side] = std::clamp(-eg[side] / gg[side], 0.0, 1.0);
    errors.after[side] += alpha * (2 * eg[side] + alpha * gg[side]);
  }
  result.criterion = errors.criterion(settings.band, n);
  return result;
}

/// A direction, as a problem for `minimise`. J'J is taken to be the mean squared slope times the inputs'
/// covariance, which holds for elliptical inputs and costs no pass over the rows.
class DirectionProblem {
 public:
  DirectionProblem(const Target& target, Vector direction, Vector t, double span,
                   const SearchSettings& settings, const Geometry& geometry, const Runner& runner)
      : target_(&target),
        settings_(&settings),
        geometry_(&geometry),
        runner_(&runner),
        span_(span),
        direction_(std::move(direction)),
        smooths_(evaluate(direction_, std::move(t))) {}

  void restrict_to(const std::vector<Index>& support) {
    support_ = support;
    if (support.size() < geometry_->varying.size())
      support_factor_ = Cholesky(submatrix(geometry_->regularised, support));
  }

  double objective() const { return smooths_.criterion; }

  void linearise() {
    const auto sum_part = [&](Index first, Index size) {
      Vector pull(size);
      double curvature = 0;
      for (Index i = first; i < first + size; ++i) {
        const int side = smooths_.side(i);
        const double weight = target_->weights[i] * (side == 1 ? settings_->band->w : 1);
        const double slope = smooths_.combined(smooths_.slope, i, side);
        const double relaxed = target_->is_relaxed() ? smooths_.relaxation[side] * target_->fitted[i] : 0;
        pull[i - first] =
            weight * slope * (target_->residual[i] + relaxed - smooths_.combined(smooths_.value, i, side));
        curvature += weight * slope * slope;
      }
      return std::pair(Vector(target_->rows.slice(first, size).accumulate(pull)), curvature);
    };
    Vector descent = Vector::Zero(direction_.size());
    double curvature = 1e-300;
    for (const auto& part :
         runner_->map_parts(target_->rows.size, kPartRows, real(direction_.size()), sum_part)) {
      descent += part.first;
      curvature += part.second;
    }
    descent /= curvature;
    if (support_factor_.ok()) {
      step_ = scattered(support_factor_.solve(entries(descent, support_)), support_, descent.size());
    } else {
      step_ = product(geometry_->whitener, cross(geometry_->whitener, descent));
    }
    step_ -= direction_ * direction_.dot(product(geometry_->covariance(), step_).col(0));
    step_ /= std::max(1.0, geometry_->deviation(step_));
    step_t_ = target_->rows.project(step_, *runner_);
  }

  double attempt(double damping) {
    if (!step_.allFinite()) return kInfinity;
    const double length = 1 / (1 + damping);
    const double deviation = geometry_->deviation(direction_ + length * step_);
    trial_direction_ = (direction_ + length * step_) / deviation;
    trial_ = evaluate(trial_direction_, (smooths_.t + length * step_t_) / deviation);
    return trial_.criterion;
  }

  void accept() {
    direction_ = trial_direction_;
    std::swap(smooths_, trial_);
  }

  const Smooths& smooths() const { return smooths_; }
  Proposal proposal() const {
    Proposal result{{}, smooths_.criterion};
    result.term.directions = direction_;
    return result;
  }

 private:
  Smooths evaluate(const Vector& direction, Vector t) const {
    return (target_->is_relaxed() ? smooth_along<2> : smooth_along<1>)(*target_, direction, std::move(t),
                                                                       span_, *settings_, *geometry_,
                                                                       *runner_);
  }

  const Target* target_;
  const SearchSettings* settings_;
  const Geometry* geometry_;
  const Runner* runner_;
  double span_;
  std::vector<Index> support_;
  Cholesky support_factor_;
  Vector direction_, step_, step_t_, trial_direction_;
  Smooths smooths_, trial_;
};

class SmootherSearch : public Search {
 public:
  using Search::Search;

  Term freeze(const Target& target, const Proposal& proposal, const Runner& runner) const override {
    double span = settings().span.value_or(1);
    Vector t = target.rows.project(proposal.term.directions, runner);
    if (!settings().span) {
      const Index n = std::min(t.size(), policy().growth_rows);
      span = Smoother<1>(view(t.head(n)), {view(target.residual.head(n))}, view(target.weights.head(n)),
                         policy().extra_window_variance, runner)
                 .best_span();
      span *= std::pow(real(n) / real(t.size()), policy().span_power);
    }
    const DirectionProblem problem(target, proposal.term.directions, std::move(t), span, settings(),
                                   spec().geometry(), runner);
    const Smooths& smooths = problem.smooths();
    const double windows = real(target.rows.size) / real(fit_window(span, target.rows.size, policy()));
    const Index intervals = std::clamp<Index>(std::lround(policy().intervals_per_window * windows),
                                              policy().first_intervals, SplineBasis::kMaxKnots - 1);
    const Shape blank = spec().blank_spline(smooths.t, proposal.term.directions, intervals, runner);
    const auto frozen = [&](int side) {
      const Vector h = Vector::NullaryExpr(
          target.rows.head(std::max(policy().growth_rows, kRowsPerInterval * intervals)).size,
          [&](Index i) { return smooths.combined(smooths.value, i, side); });
      return Side{closest_spline(blank, smooths.t.head(h.size()), h), 1 - smooths.relaxation[side]};
    };
    Term term = problem.proposal().term;
    term.inside = frozen(0);
    term.band = smooths.band;
    if (term.band)
      term.band->outside = smooths.relaxation[0] == smooths.relaxation[1] ? term.inside : frozen(1);
    return term;
  }

 protected:
  Proposal screen(const Target& target, const Vector& direction, const VectorRef& t,
                  const Runner& runner) const override {
    return DirectionProblem(target, direction, t, search_span(target), settings(), spec().geometry(), runner)
        .proposal();
  }

  Proposal descend(const Target& target, const Proposal& start, const std::vector<Index>& support,
                   double tolerance, const Runner& runner) const override {
    DirectionProblem problem(target, start.term.directions,
                             target.rows.project(start.term.directions, runner), search_span(target),
                             settings(), spec().geometry(), runner);
    problem.restrict_to(support);
    Damping damping(policy().smoother_damping);
    const int iterations =
        settings().with_intercept ? policy().iterations_before_joint : policy().stagewise_iterations;
    if (support.size() > 1) minimise(problem, {iterations, tolerance, policy().smoother_failures}, damping);
    return problem.proposal();
  }

 private:
  double search_span(const Target& target) const {
    return settings().span.value_or(
        std::clamp(policy().least_search_window / real(target.rows.size), policy().search_span, 1.0));
  }
};

}  // namespace

std::unique_ptr<Search> make_smoother_search(const TermSpec& spec, SearchSettings settings) {
  return std::make_unique<SmootherSearch>(spec, std::move(settings));
}

}  // namespace ridgepursuit
