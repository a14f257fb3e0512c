// The folds, the criterion and the stop rule.
#include <cstdlib>

#include "base/random.hpp"
#include "base/statistics.hpp"
#include "checks.hpp"
#include "fit/training_set.hpp"
#include "select/criterion.hpp"
#include "select/stop_rule.hpp"

namespace ridgepursuit {
namespace {

void the_criterion_charges_for_freedom() {
  const Policy policy;
  const Criterion criterion(policy);

  expect_near(criterion.corrected_loss({1, 100, 20}), 1 / 0.64, 1e-12, "generalised cross-validation");
  expect_near(criterion.corrected_loss({1, 100, 20, 2}), 2 / 0.64 - 1, 1e-12, "the loss with a leverage");
  expect(std::isfinite(criterion.corrected_loss({1, 100, 100})), "a saturated model has no loss");
  expect(criterion.merit(1, 5) > criterion.merit(1, 4), "a term is free");
}

void standard_errors_count_units() {
  const Vector values = Random(0).normal(50, 1);
  const Estimate plain = estimate_mean(values, Vector::Ones(50), {});
  expect_near(plain.error, (values.array() - values.mean()).matrix().norm() / std::sqrt(50.0 * 49), 1e-12,
              "the textbook error");
  std::vector<Index> units(200);
  for (Index i = 0; i < 200; ++i) units[i] = i % 50;
  const Estimate copied = estimate_mean(values.replicate(4, 1), Vector::Constant(200, 3), units);
  expect_near(copied.error, plain.error, 1e-12, "the error of four copies");
  const Vector losses = values.cwiseAbs2();
  const Estimate ratio = estimate_ratio(losses / 4, losses, Vector::Ones(50), {});
  expect(ratio.mean == 0.25 && ratio.error < 1e-12, "losses that agree in every row have an uncertain ratio");
  expect(Estimate{1, 0.9}.exceeds(1) && !Estimate{1, 1.1}.exceeds(1) && !Estimate{0, 0}.exceeds(1),
         "a clear gain");
}

void folds_keep_groups_whole_and_share_events() {
  constexpr Index kRows = 600;
  const Execution execution;
  const Runner runner(execution);
  const Matrix x = Random(0).normal(kRows, 2);
  const Matrix y = Vector::NullaryExpr(kRows, [](Index i) { return i % 60 == 0 ? 1.0 : 0.0; });
  const Vector groups = Vector::NullaryExpr(kRows, [](Index i) { return std::floor(real(i) / 6); });
  Data data{matrix_view(x), matrix_view(y)};
  data.groups = view(groups);
  const Options options;
  const Policy policy;
  const TrainingSet set(data, options, policy, runner);
  const Units units = set.units().value_or(Units());
  const Split split(set.rows(), units, 5, 0, 0, runner);
  for (Index k = 0; k < 5; ++k) {
    const Fold fold = split.fold(k, runner);
    const Vector sizes = sums_by_label(Vector::Ones(fold.held.size), fold.held_units);
    expect(fold.held.size == kRows / 5 && (sizes.array() == 6).count() == 20, "a group is parted");
    expect((fold.held.y().array() > 0).count() == 2 && (fold.train.y().array() > 0).count() == 8,
           "a fold lacks its share of the events");
  }
  expect_near(effective_rows(set.rows(), units), 30, 0.05, "the effective rows of ten events");
}

void the_stop_rule_names_its_reason() {
  const Policy policy;
  const StopRule automatic({std::nullopt, 10, 0, 1e-20}, policy);
  const StopRule sized({3, 10, 0, 1e-20}, policy);
  const StopRule targeted({std::nullopt, 10, 0.5, 1e-20}, policy);
  expect(automatic.limit(9, 100, 1) == StopReason::running &&
             automatic.limit(10, 100, 1) == StopReason::max_terms,
         "max_terms");
  expect(sized.limit(3, 100, 1) == StopReason::n_terms && sized.limit(3, 100, 1, 1) == StopReason::running,
         "n_terms");
  expect(targeted.limit(1, 100, 0.5) == StopReason::target_loss && targeted.wants_more(0.6, 1),
         "target_loss");
  expect(automatic.limit(1, 100, 0) == StopReason::exact_fit &&
             automatic.limit(0, 2, 1) == StopReason::too_few_rows,
         "nothing left to fit");
  expect(automatic.wants_more(1, 0.5) && !automatic.wants_more(1, 0.99) && !sized.wants_more(1, 0.5),
         "still improving");
}

void the_environment_sets_thresholds() {
  setenv("RIDGEPURSUIT_POLICY", "few_levels=7 band_widths=1,2 margin=0.5", 1);
  const Policy policy = Policy::current();
  unsetenv("RIDGEPURSUIT_POLICY");
  expect(policy.few_levels == 7 && policy.band_widths == std::vector{1.0, 2.0} && policy.margin == 0.5,
         "a threshold was not set");
}

}  // namespace

Tests choice_tests() {
  return {{"criterion", the_criterion_charges_for_freedom},
          {"standard errors", standard_errors_count_units},
          {"folds", folds_keep_groups_whole_and_share_events},
          {"stop rule", the_stop_rule_names_its_reason},
          {"thresholds", the_environment_sets_thresholds}};
}

}  // namespace ridgepursuit
