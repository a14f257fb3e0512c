// The neighbour index and the kriging equations.
#include "base/random.hpp"
#include "base/statistics.hpp"
#include "checks.hpp"
#include "model/local_systems.hpp"

namespace ridgepursuit {
namespace {

/// The share of the index's rows that are no farther than the true `size`th nearest, up to its rounding.
double share_found(Index rows, Index bands, Metric metric, const NeighborIndex::Filter& filter = {}) {
  constexpr Index kSize = 20;
  constexpr Index kQueries = 50;
  Random random(0);
  const Matrix points = random.normal(bands, rows);
  const Vector scales = Vector::LinSpaced(bands, 0, 2);
  const Execution execution;
  const NeighborIndex index(points.cast<float>(), scales, metric, Runner(execution));
  double found = 0;
  for (Index q = 0; q < kQueries; ++q) {
    const Vector query = random.normal(bands, 1);
    const Vector distances = Vector::NullaryExpr(rows, [&](Index i) {
      const Vector gaps = (points.col(i) - query).cwiseProduct(scales);
      if (filter && !filter(i)) return kInfinity;
      return metric == Metric::absolute ? gaps.lpNorm<1>() : gaps.norm();
    });
    const double reach = order_statistic(distances, kSize - 1);
    for (const Index i : index.nearest(query, kSize, 64, filter))
      found += distances[i] < 1.005 * reach + 2e-3 ? 1 : 0;
  }
  return found / (kSize * kQueries);
}

void the_index_finds_the_nearest_rows() {
  for (const Metric metric : {Metric::absolute, Metric::squared}) {
    expect(share_found(4096, 20, metric) == 1, "a search of all cells is not exact");
    expect(share_found(30000, 4, metric) > 0.995, "rows were missed along few bands");
    expect(share_found(30000, 12, metric) > 0.9, "rows were missed along many bands");
    expect(share_found(30000, 4, metric, [](Index i) { return i % 1000 == 0; }) > 0.9,
           "a filter left too few rows");
  }
}

/// The sum of the means of two outputs, weighed, for a query with fewer neighbours than it could have.
struct Problem {
  Random random{1};
  KrigedRows rows{random.normal(5, 12).cast<float>(), random.normal(2, 12).cast<float>(),
                  FloatVector::LinSpaced(12, 0.5, 2)};
  Vector point = random.normal(5, 1);
  LocalSystems::LaneList by_mean = LocalSystems::LaneList::Zero(LocalSystems::kLanes, 2);

  Problem() { by_mean.row(0) << 0.7, -1.3; }

  LocalSystems solved(const Kernel& kernel, const Vector& at) const {
    LocalSystems systems(kernel, 2, true);
    systems.load(0, at, indices(12), rows, rows.fits());
    systems.solve(1);
    return systems;
  }
  double value(const Kernel& kernel, const Vector& at) const {
    return (solved(kernel, at).means() * by_mean).sum();
  }
};

Kernel moved(Kernel kernel, Index parameter, double step) {
  const Index other = parameter - kernel.scales.size();
  if (other < 0) kernel.scales[parameter] *= std::exp(step);
  if (other == Kernel::kLogNugget) kernel.nugget *= std::exp(step);
  if (other == Kernel::kTrust) kernel.trust += step;
  if (other == Kernel::kPower) kernel.power += step;
  return kernel;
}

void kernel_gradients_agree_with_differences() {
  constexpr double kStep = 1e-6;
  const Problem problem;
  for (const Metric metric : {Metric::absolute, Metric::squared}) {
    const Kernel kernel{
        metric, Vector::LinSpaced(5, 0, 0.5), 0.2, 0.8, metric == Metric::absolute ? 0.9 : 1.4, 1, 14};
    const LocalSystems systems = problem.solved(kernel, problem.point);
    const Vector gradient = systems.parameter_gradient(problem.by_mean);
    expect(gradient[0] == 0, "an unused band has a derivative");
    for (Index p = 1; p < gradient.size(); ++p) {
      const double change = problem.value(moved(kernel, p, kStep), problem.point) -
                            problem.value(moved(kernel, p, -kStep), problem.point);
      expect_near(gradient[p], change / (2 * kStep), 1e-6, "the derivative by a parameter");
    }
    const Matrix slopes =
        problem.by_mean(0, 0) * systems.slopes(0) + problem.by_mean(0, 1) * systems.slopes(1);
    for (Index b = 1; b < 5; ++b) {
      const Vector step = kStep * Vector::Unit(5, b);
      const double change =
          problem.value(kernel, problem.point + step) - problem.value(kernel, problem.point - step);
      expect_near(slopes(0, b), change / (2 * kStep), 1e-6, "the derivative by a coordinate");
    }
  }
}

}  // namespace

Tests kriging_tests() {
  return {{"neighbour index", the_index_finds_the_nearest_rows},
          {"kernel gradients", kernel_gradients_agree_with_differences}};
}

}  // namespace ridgepursuit
