#include "optimise/linear_model.hpp"

#include <utility>

#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

constexpr int kMostIterations = 30;

/// Newton's method stops at this gain, and each of its linear solves at this share of the squared gradient.
constexpr double kLeastGain = 1e-4;
constexpr double kSolveTolerance = 1e-3;

/// A penalty hardly matters within this factor, and each new one costs a factorisation.
bool is_close(double a, double b) { return std::max(a, b) < 1.5 * std::min(a, b); }

Matrix smaller_products(Block rows) {
  if (rows.inputs() <= rows.size) return geometry_of(rows).covariance();
  Matrix scratch;
  const Vector roots = (rows.weights() / rows.weights().sum()).cwiseSqrt();
  const Matrix points =
      (rows.dense(scratch).transpose().colwise() - geometry_of(rows).linear.z_mean) * roots.asDiagonal();
  return cross(points, points);
}

double inner(const Matrix& a, const Matrix& b) { return dot(a.reshaped(), b.reshaped()); }

}  // namespace

/// A linear model on some rows. A step has the coefficients' rows and then the intercept's.
class LinearSolver::Problem {
 public:
  Problem(const LinearSolver& solver, Block rows, const Runner& runner)
      : solver_(&solver),
        rows_(rows),
        runner_(&runner),
        model_{Matrix::Zero(rows.inputs(), rows.outputs()),
               solver.objective_.constant(rows.y(), rows.weights()), solver.objective_},
        eta_(model_.link_values(rows)) {
    adapt();
  }

  void adapt() {
    model_.objective.adapt(rows_.y(), eta_, rows_.weights());

    pulls_ = rows_.weights().asDiagonal() * model_.objective.pull(rows_.y(), eta_);
    curvature_ = model_.objective.curvature(rows_.y(), eta_);
    information_ =
        cross(model_.objective.diagonal_curvature(rows_.y(), eta_), rows_.weights()).mean() + 1e-12;
  }

  /// Takes Newton steps until they gain little. A loss that follows the residuals adapts after each.
  void solve() {
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      const double before = deviance(eta_) + penalty(model_.coefficients);
      const double after = newton_step(before);
      adapt();
      if (!(before - after > kLeastGain * before)) break;
    }
  }

  /// Estimates the dispersion, if the fit has used this many degrees of freedom for each output.
  void estimate_dispersion(double freedom) {
    const Objective& objective = model_.objective;
    model_.dispersion =
        objective.dispersion(objective.noise_sums(rows_, eta_, model_.objective.pull(rows_.y(), eta_)),
                             (freedom + 1) / effective_count(rows_.weights()));
  }

  const LinearModel& model() const { return model_; }
  /// The curvature of the deviance along a constant.
  double information() const { return information_; }

 private:
  bool is_softmax() const { return model_.objective.link() == Link::softmax; }
  double penalty(const Matrix& coefficients) const {
    return solver_->total_penalty_ * inner(coefficients, coefficients);
  }
  double deviance(const Matrix& eta) const {
    return dot(rows_.weights(), model_.objective.deviance(rows_.y(), eta));
  }

  /// Halves the step until it lowers the objective, and returns that.
  double newton_step(double objective) {
    const Index d = rows_.inputs();
    Matrix descent = moments(pulls_);
    descent.topRows(d) -= solver_->total_penalty_ * model_.coefficients;
    Matrix step = conjugate_gradients(std::move(descent));
    Matrix change = values(step);
    for (int halving = 0; halving < kMostIterations; ++halving, step /= 2, change /= 2) {
      const double lowered = deviance(eta_ + change) + penalty(model_.coefficients + step.topRows(d));
      if (!(lowered < objective)) continue;
      model_.coefficients += step.topRows(d);
      model_.intercept += step.row(d).transpose();
      eta_ += change;
      return lowered;
    }
    return objective;
  }

  Matrix values(const Matrix& step) const {
    return rows_.project(step.topRows(rows_.inputs()), *runner_).rowwise() + step.row(rows_.inputs());
  }
  Matrix moments(const Matrix& by_row) const {
    Matrix sums(rows_.inputs() + 1, by_row.cols());
    sums.topRows(rows_.inputs()) = rows_.accumulate(by_row);
    sums.bottomRows(1) = by_row.colwise().sum();
    return sums;
  }

  Matrix times_hessian(const Matrix& step) const {
    Matrix change = values(step).cwiseProduct(curvature_);
    if (is_softmax()) change -= Vector(change.rowwise().sum()).asDiagonal() * curvature_;
    Matrix image = moments(rows_.weights().asDiagonal() * change);
    image.topRows(rows_.inputs()) += solver_->total_penalty_ * step.topRows(rows_.inputs());
    return image;
  }

  /// Solves as if every row had the same curvature. If the rows cannot determine the line, that would choose
  /// among their solutions by the covariance of held-out rows too.
  Matrix preconditioned(Matrix descent) const {
    if (solver_->is_wide()) return descent;
    descent.topRows(rows_.inputs()) =
        cross(solver_->root_, product(solver_->root_, descent.topRows(rows_.inputs())));
    return descent;
  }

  Matrix conjugate_gradients(Matrix residual) const {
    Matrix step = Matrix::Zero(residual.rows(), residual.cols());
    Matrix direction = preconditioned(residual);
    const double first_size = inner(residual, direction);
    double size = first_size;
    for (int iteration = 0; iteration < kMostIterations && size > kSolveTolerance * first_size; ++iteration) {
      runner_->poll();
      const Matrix image = times_hessian(direction);
      const double length = size / inner(direction, image);
      if (!(length > 0 && length < kInfinity)) break;
      step += length * direction;
      residual -= length * image;
      const Matrix next = preconditioned(residual);
      const double previous = std::exchange(size, inner(residual, next));
      direction = next + size / previous * direction;
    }
    return step;
  }

  const LinearSolver* solver_;
  Block rows_;
  const Runner* runner_;
  LinearModel model_;
  Matrix eta_, pulls_, curvature_;

  double information_ = 0;
};

void LinearSolver::follow(double information, const Runner& runner) {
  // Anything less is lost in the rounding of the covariance.
  constexpr double kLeastPenalty = 1e-12;
  const double relative = std::max(total_penalty_ / information, kLeastPenalty);
  if (is_close(relative, relative_penalty_)) return;
  relative_penalty_ = relative;
  Matrix penalised = products_;
  penalised.diagonal().array() += relative_penalty_;
  const Cholesky factor(std::move(penalised));
  if (factor.ok()) root_ = factor.inverse_factor(&runner);
}

LinearSolver::LinearSolver(Block rows, Objective objective, const Runner& runner)
    : objective_(std::move(objective)),
      geometry_(&geometry_of(rows)),
      products_(smaller_products(rows)),
      root_(geometry_->whitener.transpose()) {
  constexpr int kMostUpdates = 8;
  Problem problem(*this, rows, runner);
  first_information_ = problem.information();
  // A line that passes through every row must still be solvable.
  const double least = is_wide() ? noticeable_penalty() / 200 : 0;
  double wanted = std::min(geometry_->linear.penalty, 1.0) * first_information_;
  for (int update = 0; update < kMostUpdates; ++update) {
    total_penalty_ = std::clamp(wanted, least, 1e12 * first_information_);
    follow(problem.information(), runner);
    problem.solve();
    follow(problem.information(), runner);
    problem.estimate_dispersion(freedom());
    const LinearModel& model = problem.model();
    wanted = model.dispersion * freedom() * real(rows.outputs()) /
             (inner(model.coefficients, model.coefficients) + 1e-300);
    if (is_close(std::max(wanted, least), total_penalty_)) break;
  }
}

LinearSolver LinearSolver::with_penalty(double total, const Runner& runner) const {
  LinearSolver other = *this;
  other.total_penalty_ = total;
  other.follow(total_penalty_ / relative_penalty_, runner);
  return other;
}

LinearModel LinearSolver::fit(Block rows, const Runner& runner) const {
  Problem problem(*this, rows, runner);
  problem.solve();
  problem.estimate_dispersion(freedom());
  return problem.model();
}

}  // namespace ridgepursuit
