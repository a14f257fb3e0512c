// The solvers and the evidence updates, against their definitions.
#include "../../bench/cpp/cases.hpp"
#include "checks.hpp"
#include "fit/training_set.hpp"
#include "objective/class_mix.hpp"
#include "optimise/evidence.hpp"
#include "optimise/joint_problem.hpp"
#include "optimise/knots.hpp"
#include "optimise/levenberg_marquardt.hpp"
#include "optimise/linear_model.hpp"
#include "optimise/spline_fit.hpp"
#include "propose/new_ridge.hpp"

namespace ridgepursuit {
namespace {

/// A case's rows, as a fit sees them.
struct Setting {
  explicit Setting(const Case& example, Index size = 300)
      : table(size, 4, example), options(example.options), set(table.data(), options, policy, runner) {}

  Execution execution;
  Runner runner{execution};
  Table table;
  Options options;
  Policy policy;
  TrainingSet set;
  Block rows = set.rows();
  SpecPointer spec = std::make_shared<const TermSpec>(options, rows, policy);
};

/// 1 + atan(x)^2, whose undamped step from afar overshoots.
struct Arctangent {
  static double at(double point) { return 1 + square(std::atan(point)); }
  double objective() const { return at(x); }
  void linearise() { step = -std::atan(x) * (1 + x * x); }
  double attempt(double damping) { return at(trial = x + step / (1 + damping)); }
  void accept() {
    expect(at(trial) < at(x), "a step that rises was accepted");
    x = trial;
  }

  double x = 0, step = 0, trial = 0;
};

void the_solver_descends_to_the_minimum() {
  Damping damping(1e-3);
  Arctangent problem{10};
  minimise(problem, {1, 1e-12, 10}, damping);
  expect(std::abs(problem.x) < 10 && std::abs(problem.x) > 1e-4, "one step must gain, and is not enough");
  minimise(problem, {100, 1e-9, 10}, damping);
  expect(std::abs(problem.x) < 1e-4, "no minimum");
  Arctangent solved{0};
  const double before = damping.value();
  minimise(solved, {100, 1e-12, 3}, damping);
  expect(solved.x == 0 && damping.value() == before, "failed steps at a minimum left a trace");
}

void joint_steps_descend(const Case& example) {
  const Setting given(example);
  const Objective& loss = given.set.objective();
  FitState state{loss, &given.policy, loss.constant(given.rows.y(), given.rows.weights())};
  Random random(1);
  add_ridge(state,
            propose_ridges(state, given.rows, given.spec, given.options.projection_dim, 0.01, given.policy,
                           random, given.runner)[0],
            given.rows, given.runner);
  JointProblem problem(state, given.rows, {}, given.runner);
  const double first = problem.objective();
  Damping damping(given.policy.first_damping);
  for (int step = 0; step < 8; ++step) {
    const double before = problem.objective();
    minimise(problem, {1, 0, given.policy.most_failed_steps}, damping);
    // The objective is computed anew, from the state alone.
    const Matrix eta = link_values(problem.state(), given.rows, given.runner);
    const double after =
        given.rows.weights().dot(loss.deviance(given.rows.y(), eta)) + problem.state().penalty();
    expect(after <= before * (1 + 1e-12), "a step raised the objective");
  }
  expect(problem.objective() < first, "no step gained");
}

void the_linear_model_is_stationary(const Case& example) {
  const Setting given(example);
  const Block rows = given.rows.head(200);
  const LinearSolver solver =
      LinearSolver(given.rows, given.set.objective(), given.runner).with_penalty(20, given.runner);
  const LinearModel line = solver.fit(rows, given.runner);
  const auto moments = [&](const Matrix& eta) {
    return rows.accumulate(rows.weights().asDiagonal() * line.objective.pull(rows.y(), eta));
  };
  const Matrix left = moments(line.link_values(rows)) - solver.total_penalty() * line.coefficients;
  expect(left.norm() < 0.05 * moments(line.intercept.transpose().replicate(rows.size, 1)).norm(),
         "the gradient remains");
}

/// For a curve in Gaussian noise of variance 1, each update must raise the marginal likelihood.
void evidence_updates_climb_the_evidence() {
  const Setting given(cases()[0], 500);
  Ridge ridge;
  ridge.spec = given.spec;
  ridge.term.directions = given.spec->geometry().unit(Vector::Unit(4, 0));
  const Vector t = given.rows.project(ridge.term.directions);
  const Vector y = 2 * (2 * t.array()).sin() + Random(0).normal(t.size(), 1).col(0).array();
  start_spline(ridge, 20, given.rows, y, Vector::Ones(t.size()), given.runner);
  const SplineSystem system = spline_system(ridge.shape(), t, y, Vector::Ones(t.size()));
  ridge.strengths.setConstant(30);
  std::vector<double> evidences;
  for (int update = 0; update < 30; ++update) {
    const Cholesky prior(ridge.coefficient_precision());
    const Cholesky posterior(system.gram + ridge.coefficient_precision());
    ridge.shape().set_coefficients(posterior.solve(system.moment));
    evidences.push_back(dot(ridge.shape().coefficients(), system.moment) +
                        prior.pivots().array().log().sum() - posterior.pivots().array().log().sum());
    expect(update == 0 || evidences[update] > evidences[update - 1] - 1e-6, "the evidence fell");
    const Matrix root = posterior.inverse_factor();
    update_curve_prior(ridge, cross(root, root), real(t.size()));
    expect_near(ridge.curve_freedom, product(cross(root, root), system.gram).trace(), 1e-8, "the freedom");
  }
  expect(evidences.back() > evidences.front() + 50, "the evidence hardly rose");
}

void the_lines_prior_finds_the_coefficients_variance() {
  constexpr Index kInputs = 100;
  const Execution execution;
  const Runner runner(execution);
  Random random(0);
  const Matrix x = random.normal(400, kInputs);
  const Matrix y = product(x, Matrix(0.1 * random.normal(kInputs, 1))) + random.normal(400, 1);
  const Options options;
  const Policy policy;
  const TrainingSet set({matrix_view(x), matrix_view(y)}, options, policy, runner);
  expect_near(LinearSolver(set.rows(), set.objective(), runner).total_penalty(), 1 / square(0.1), 0.4,
              "the noise's variance over the coefficients'");
}

void class_mixes_add_up_to_the_curvature() {
  constexpr Index kRows = 20000;
  const Vector p = (Vector(6) << 0.05, 0.4, 0.1, 0.2, 0.15, 0.1).finished();
  const Matrix wanted = Matrix(p.asDiagonal()) - product(p, p.transpose());
  for (const Index mixes : {1, 3, 5}) {
    Matrix sum = Matrix::Zero(6, 6);
    for (Index k = 0; k < mixes; ++k) {
      const Matrix mix = class_mixes(p.transpose().replicate(kRows, 1), k, mixes, 0);
      sum += cross(mix, mix) / kRows;
    }
    expect_close(sum, wanted, mixes == 5 ? 1e-10 : 0.03,
                 "the curvature from " + std::to_string(mixes) + " mixes");
  }
}

}  // namespace

Tests solver_tests() {
  Tests tests{{"solver", the_solver_descends_to_the_minimum},
              {"curve evidence", evidence_updates_climb_the_evidence},
              {"line evidence", the_lines_prior_finds_the_coefficients_variance},
              {"class mixes", class_mixes_add_up_to_the_curvature}};
  for (const Case& example : cases()) {
    if (example.options.update != Update::joint) continue;
    tests["descent " + example.name] = [=] { joint_steps_descend(example); };
    tests["line " + example.name] = [=] { the_linear_model_is_stationary(example); };
  }
  return tests;
}

}  // namespace ridgepursuit
