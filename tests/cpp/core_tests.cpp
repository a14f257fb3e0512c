// Tests that need the core's internals, and a pass over every kind of fit for the sanitizers.
#include <cstdio>

#include <thread>

#include "../../bench/cpp/cases.hpp"
#include "checks.hpp"
#include "fit/training_set.hpp"
#include "optimise/closest_spline.hpp"
#include "optimise/jacobian.hpp"
#include "optimise/joint_update.hpp"
#include "optimise/row_sums.hpp"
#include "optimise/spline_fit.hpp"
#include "propose/new_ridge.hpp"
#include "ridgepursuit/raw_model.hpp"

namespace {

using namespace ridgepursuit;

/// The expansion with one parameter changed, in the order of its Layout.
FitState nudged(FitState state, Index slot, double step) {
  const Layout layout(state);
  const Vector change = step * Vector::Unit(layout.size, slot);
  state.intercept += change.segment(layout.intercept, state.intercept.size());
  for (Index m = 0; m < count(layout.ridges); ++m) {
    Ridge& ridge = state.ridges[m];
    const Index inputs = count(ridge.support);
    const Vector& coefficients = ridge.shape().coefficients();
    ridge.term.directions(ridge.support, Eigen::all) +=
        change.segment(layout.ridges[m].directions, inputs * ridge.term.dims())
            .reshaped(inputs, ridge.term.dims());
    ridge.term.loadings.head(layout.loadings) += change.segment(layout.ridges[m].loadings, layout.loadings);
    ridge.shape().set_coefficients(coefficients +
                                   change.segment(layout.ridges[m].coefficients, coefficients.size()));
  }
  return state;
}

/// J'WJ from a finite-difference Jacobian, which has a row for each output of each data row.
Matrix dense_gram(const Matrix& jacobian, const Matrix& curvature, const Vector& weights, bool is_softmax) {
  Matrix gram = Matrix::Zero(jacobian.cols(), jacobian.cols());
  for (Index i = 0; i < curvature.rows(); ++i) {
    Matrix hessian = curvature.row(i).asDiagonal();
    if (is_softmax) hessian -= cross(curvature.middleRows(i, 1), curvature.middleRows(i, 1));
    const Matrix own = jacobian(Eigen::seqN(i, curvature.cols(), curvature.rows()), Eigen::all);
    gram += weights[i] * cross(own, product(hessian, own));
  }
  return gram;
}

void derivatives_match_finite_differences(const Case& example) {
  const Execution execution;
  const Runner runner(execution);
  const Table table(300, 4, example);
  const Options& options = example.options;
  const Policy policy;
  const TrainingSet set(table.data(), options, policy, runner);
  const Objective& loss = set.objective();
  const Block rows = set.rows();
  const auto spec = std::make_shared<const TermSpec>(options, rows, policy);
  Random random(1);
  FitState state{loss, &policy, loss.constant(rows.y(), rows.weights())};
  for (int term = 0; term < 2; ++term)
    state.ridges.push_back(
        propose_ridges(state, rows, spec, options.projection_dim, 0.01, policy, random, runner)[0]);
  const Index size = Layout(state).size;
  Matrix jacobian(rows.y().size(), size);
  Vector descent(size);
  constexpr double kStep = 1e-6;
  for (Index slot = 0; slot < size; ++slot) {
    const Matrix up = link_values(nudged(state, slot, kStep), rows, runner);
    const Matrix down = link_values(nudged(state, slot, -kStep), rows, runner);
    jacobian.col(slot) = (up - down).reshaped() / (2 * kStep);
    descent[slot] =
        rows.weights().dot(loss.deviance(rows.y(), down) - loss.deviance(rows.y(), up)) / (4 * kStep);
  }
  const Matrix gram = dense_gram(jacobian, loss.curvature(rows.y(), link_values(state, rows, runner)),
                                 rows.weights(), loss.link() == Link::softmax);
  const Layout layout(state);
  const RowSums sums = sum_rows(state, rows, {}, runner);
  expect_close(sums.descent(layout), descent, 1e-5, "the gradient");
  expect_close(sum_gram(state, layout, rows, {}, false, runner), gram, 1e-6, "J'J");
  expect_close(sum_gram(state, layout, rows, {}, true, runner), gram, 1e-5, "single-precision J'J");

  // Within a span, both are the whole problem's in the span's coordinates.
  std::vector<StepSpace> spans;
  spans.reserve(state.ridges.size());
  for (const Ridge& ridge : state.ridges) spans.emplace_back(ridge.support, random.normal(rows.inputs(), 2));
  const Layout narrow(state, spans);
  Matrix embedding = Matrix::Zero(size, narrow.size);
  const Index rest = sums.by_rest.size();
  embedding.bottomRightCorner(rest, rest).setIdentity();
  for (Index m = 0; m < count(spans); ++m) {
    const std::vector<Index>& support = state.ridges[m].support;
    for (Index k = 0; k < spans[m].size() * options.projection_dim; ++k) {
      Vector step = Vector::Zero(rows.inputs());
      spans[m].move(step, Vector::Unit(spans[m].size(), k % spans[m].size()));
      embedding.col(narrow.ridges[m].directions + k)
          .segment(layout.ridges[m].directions + k / spans[m].size() * count(support), count(support)) =
          step(support);
    }
  }
  expect_close(sums.descent(narrow), cross(embedding, descent), 1e-5, "the gradient in a span");
  expect_close(sum_gram(state, narrow, rows, {}, false, runner), cross(embedding, product(gram, embedding)),
               1e-6, "J'J in a span");
}

void fits_and_round_trips(const Case& example, Index rows, Index inputs) {
  const Table table(rows, inputs, example);
  int steps = 0;
  const Model model = fit(table.data(), example.options, {}, [&](const Step&) { ++steps; });
  expect(steps > 0 && model.n_terms() > 0, "no term was fitted");
  std::array<Matrix, 2> predictions{Matrix(rows, example.outputs), Matrix(rows, example.outputs)};
  std::thread other([&] { RawModel(model).predict(matrix_view(table.x), output_view(predictions[0])); });
  RawModel(Model::from_bytes(model.to_bytes())).predict(matrix_view(table.x), output_view(predictions[1]));
  other.join();
  expect(predictions[0] == predictions[1], "the reloaded model predicts otherwise");
  const double total = (table.y.rowwise() - table.y.colwise().mean()).squaredNorm();
  expect((predictions[0] - table.y).squaredNorm() < 0.6 * total, "the fit is poor");
}

/// Enough rows for a subsampled J'J, a few that it is likely to miss, and an input with a jagged effect.
void fits_detail_and_rare_rows() {
  constexpr Index kRows = 12000;
  Table table(kRows, 3, cases()[0]);
  Random random(2);
  const Vector effects = random.normal(100, 1);
  for (Index i = 0; i < kRows; ++i) {
    const Index level = random.below(effects.size());
    table.x(i, 0) = real(level);
    table.x(i, 2) = table.x(i, 1) + (i < 4 ? 2 : 0.01) * random.normal();
    table.y(i, 0) = std::tanh(table.x(i, 2)) + 0.2 * effects[level] + 0.05 * random.normal();
  }
  Matrix predictions(kRows, 1);
  fit(table.data(), {}).predict(matrix_view(table.x), output_view(predictions));
  expect((predictions - table.y).norm() < 0.06 * std::sqrt(kRows), "the detail is lost");
}

void mother_moments_vanish() {
  const Vector t = Vector::LinSpaced(5001, -12.5, 12.5);
  Vector psi(t.size());
  Vector slope(t.size());
  for (const int order : {1, 2, 3, 5, 10}) {
    Mother{order}.evaluate(t.data(), 0, t.size(), psi.data(), slope.data());
    for (int power = 0; power <= order; ++power) {
      const Array integrand = t.array().pow(power) * psi.array();
      const bool vanishes = std::abs(integrand.sum()) < 1e-10 * integrand.abs().sum();
      expect(vanishes == (power < order),
             "moment " + std::to_string(power) + " of order " + std::to_string(order));
    }
  }
  Mother{kMaxRidgeletOrder}.evaluate(t.data(), 0, t.size(), psi.data(), slope.data());
  expect(slope.allFinite() && psi.cwiseAbs().maxCoeff() < 1.1, "a high order overflows");
}

void splines_reproduce_cubics_on_skewed_knots() {
  const Execution execution;
  const Vector t = Random(0).normal(500, 1).array().exp();
  const Vector y = t.array().cube() - t.array();
  const Shape spline = closest_spline(blank_spline(t, 30, false, Policy(), Runner(execution)), t, y);
  expect_close(spline.values(t), y, 1e-2, "a cubic");
  const Shape line(spline.bases(), spline.bases()[0]->greville());
  expect_close(line.values(Vector(3 * t.array() - 5)), 3 * t.array() - 5, 1e-12,
               "a line, beyond the knots too");
}

/// Coded levels must act as the columns that they stand for.
void blocks_match_their_dense_inputs() {
  const Execution execution;
  const Runner runner(execution);
  const Table table(403, 2, cases().back());
  const Options options;
  const Policy policy;
  const TrainingSet set(table.data(), options, policy, runner);
  const Block rows = set.rows().slice(7, 390);
  expect(rows.source->layout().has_factors(), "the case has no factor");
  Matrix scratch;
  const Matrix z = rows.dense(scratch);
  Random random(3);
  const Matrix directions = random.normal(rows.inputs(), 3);
  const Matrix values = random.normal(rows.size, 3);
  expect_close(rows.project(directions), product(z, directions), 1e-13, "a projection");
  expect_close(rows.accumulate(values), cross(z, values), 1e-13, "an accumulation");
  const SingleBlock single(rows, runner);
  expect_close(single.project(directions.cast<float>(), 10, 100).cast<double>(),
               product(z.middleRows(10, 100), directions), 1e-5, "a single-precision projection");
  expect_close(single.accumulate(values.topRows(100).cast<float>(), 10).cast<double>(),
               cross(z.middleRows(10, 100), values.topRows(100)), 1e-5, "a single-precision accumulation");
}

void unknown_cells_widen_the_deviation() {
  const Table table(800, 2, cases().back());
  const RawModel model(fit(table.data()));
  Matrix rows = table.x.row(1).replicate(4, 1);
  rows(1, 0) = kNaN;
  rows(2, 2) = rows(3, 3) = kUnseenLevel;
  Matrix deviations(4, 1);
  model.predict_std(matrix_view(rows), output_view(deviations));
  std::array<std::uint8_t, 4> outside{};
  model.outside(matrix_view(rows), {outside.data(), 4});
  for (Index i = 1; i < 4; ++i)
    expect(deviations(i) > deviations(0) && outside[i] == 1, "an unknown cell is trusted");
  expect(outside[0] == 0, "a training row is outside");
}

void cancelling_throws() {
  const Table table(20000, 4, cases()[0]);
  for (const int allowed : {0, 50, 500}) {
    int polls = 0;
    try {
      fit(table.data(), {}, {2, [&] { return ++polls > allowed; }});
    } catch (const Cancelled&) {
      continue;
    }
    expect(false, "the fit ran to its end");
  }
}

}  // namespace

int main() {
  Tests tests{{"mother moments", mother_moments_vanish},
              {"splines", splines_reproduce_cubics_on_skewed_knots},
              {"detail", fits_detail_and_rare_rows},
              {"blocks", blocks_match_their_dense_inputs},
              {"unknown cells", unknown_cells_widen_the_deviation},

              {"cancelling", cancelling_throws}};
  for (const Case& example : cases()) {
    tests["fit " + example.name] = [=] { fits_and_round_trips(example, 400, 4); };
    Case sized = example;
    sized.options.n_terms = 2;
    if (example.options.max_inputs == 0)
      tests["wide fit " + example.name] = [=] { fits_and_round_trips(sized, 1700, 70); };
    if (example.options.update == Update::joint)
      tests["derivatives " + example.name] = [=] { derivatives_match_finite_differences(example); };
  }
  tests.merge(choice_tests());
  tests.merge(kriging_tests());
  tests.merge(solver_tests());
  int failed = 0;
  for (const auto& [name, test] : tests) {
    try {
      test();
    } catch (const std::exception& failure) {
      std::printf("FAILED %s: %s\n", name.c_str(), failure.what());
      ++failed;
    }
  }
  std::printf("%d passed, %d failed\n", static_cast<int>(tests.size()) - failed, failed);
  return failed == 0 ? 0 : 1;
}
