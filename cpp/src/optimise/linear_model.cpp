#include "optimise/linear_model.hpp"

#include <utility>

#include "base/statistics.hpp"
#include "optimise/levenberg_marquardt.hpp"

namespace ridgepursuit {
namespace {

constexpr int kMostIterations = 30;
constexpr int kMostFailures = 12;
/// Newton's method stops at this gain, and each of its linear solves at this share of the squared gradient.
constexpr double kLeastGain = 1e-4;
constexpr double kSolveTolerance = 1e-3;

double inner(const Matrix& a, const Matrix& b) { return dot(a.reshaped(), b.reshaped()); }

}  // namespace

/// A linear model as a problem for `minimise`. A step has the coefficients' rows and then the intercept's.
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
    deviance_ = deviance(eta_);
    pulls_ = rows_.weights().asDiagonal() * model_.objective.pull(rows_.y(), eta_);
    curvature_ = model_.objective.curvature(rows_.y(), eta_);
    information_ =
        cross(model_.objective.diagonal_curvature(rows_.y(), eta_), rows_.weights()).mean() + 1e-12;
  }

  double objective() const { return deviance_ + penalty(model_.coefficients); }

  void linearise() {
    Matrix descent = moments(pulls_);
    descent.topRows(rows_.inputs()) -= solver_->total_penalty_ * model_.coefficients;
    step_ = conjugate_gradients(std::move(descent));
    step_eta_ = values(step_);
  }

  double attempt(double damping) {
    length_ = 1 / (1 + damping);
    return deviance(eta_ + length_ * step_eta_) +
           penalty(model_.coefficients + length_ * step_.topRows(rows_.inputs()));
  }

  void accept() {
    model_.coefficients += length_ * step_.topRows(rows_.inputs());
    model_.intercept += length_ * step_.bottomRows(1).transpose();
    eta_ += length_ * step_eta_;
    deviance_ = deviance(eta_);
  }

  /// Takes Newton steps until they gain little. A loss that follows the residuals adapts after each.
  void solve() {
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      Damping damping(0);
      const Descent outcome = minimise(*this, {1, kLeastGain, kMostFailures}, damping);
      adapt();
      if (outcome != Descent::out_of_iterations) break;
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

  /// Solves as if every row had the same curvature.
  Matrix preconditioned(Matrix descent) const {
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
  double deviance_ = 0;
  double information_ = 0;
  Matrix step_, step_eta_;
  double length_ = 1;
};

void LinearSolver::set_relative_penalty(double penalty, const Geometry& geometry, const Runner& runner) {
  // Anything less is lost in the rounding of the covariance.
  constexpr double kLeastPenalty = 1e-12;
  relative_penalty_ = std::clamp(penalty, kLeastPenalty, 1 / kLeastPenalty);
  Matrix penalised = geometry.covariance();
  penalised.diagonal().array() += relative_penalty_;
  const Cholesky factor(std::move(penalised));
  if (factor.ok() || root_.size() == 0)
    root_ = factor.ok() ? factor.inverse_factor(&runner) : geometry.whitener.transpose();
}

LinearSolver::LinearSolver(Block rows, const Objective& objective, const Runner& runner)
    : objective_(objective) {
  // A penalty hardly matters within this factor, and each new one costs a factorisation.
  constexpr double kCloseEnough = 1.5;
  constexpr int kMostUpdates = 8;
  const Geometry& geometry = geometry_of(rows);
  Problem problem(*this, rows, runner);
  double wanted = std::min(geometry.linear.penalty, 1.0);
  for (int update = 0; update < kMostUpdates; ++update) {
    set_relative_penalty(wanted, geometry, runner);
    total_penalty_ = relative_penalty_ * problem.information();
    problem.solve();
    const double relative = total_penalty_ / problem.information();
    if (std::abs(std::log(relative / relative_penalty_)) > std::log(kCloseEnough))
      set_relative_penalty(relative, geometry, runner);
    const double freedom = std::max(real(rows.inputs()) - relative_penalty_ * root_.squaredNorm(), 1e-12);
    problem.estimate_dispersion(freedom);
    const LinearModel& model = problem.model();
    wanted = model.dispersion * freedom * real(rows.outputs()) /
             (inner(model.coefficients, model.coefficients) + 1e-300) / problem.information();
    if (std::abs(std::log(wanted / relative)) < std::log(kCloseEnough)) break;
  }
}

LinearModel LinearSolver::fit(Block rows, const Runner& runner) const {
  Problem problem(*this, rows, runner);
  problem.solve();
  problem.estimate_dispersion(std::max(real(rows.inputs()) - relative_penalty_ * root_.squaredNorm(), 0.0));
  return problem.model();
}

}  // namespace ridgepursuit
