#include "propose/detail_ridge.hpp"

#include "optimise/spline_fit.hpp"

#include "optimise/knots.hpp"

namespace ridgepursuit {
namespace {

struct Detail {
  /// The share of the squared residual that the bins' true means explain, less some standard errors.
  double sure_gain = 0;
  Index used_bins = 0;
};

/// Products of different rows' residuals in one bin have mean zero, unless the bin has an effect of its own.
Detail measure_detail(const VectorRef& input, const Target& target, const SearchPolicy& policy,
                      const Runner& runner) {
  // The bins are a spline's pieces, so they follow a skewed input as its knots will.
  const BasisPointer bins =
      blank_spline(input, std::min(policy.most_bins, input.size() / policy.rows_per_bin), false, policy,
                   runner)
          .bases()[0];
  Eigen::Array3Xd sums = Eigen::Array3Xd::Zero(3, count(bins->pieces()));
  bins->locate(input.data(), input.size(), [&](Index i, Index bin) {
    const double pull = target.weights[i] * target.residual[i];
    sums.col(bin) += Eigen::Array3d(target.weights[i], pull, pull * pull);
  });
  const Array weights = sums.row(0) + 1e-300;
  const Array chance = sums.row(2).transpose() / weights;
  const double gain = (sums.row(1).transpose().square() / weights - chance).sum();
  const double error = std::sqrt(2 * chance.square().sum());

  const Index used = (sums.row(0) > 0).count();
  return {
      (gain - real(used) / policy.bins_per_error * error) / target.weights.dot(target.residual.cwiseAbs2()),
      used};
}

}  // namespace

std::optional<Ridge> propose_detail(const FitState& state, Block rows, const TermSpec& spec,
                                    const SearchPolicy& policy, const Runner& runner) {
  if (spec.has_atoms() || rows.outputs() > 1 || rows.size < policy.rows_per_bin * policy.least_units)
    return {};
  rows = rows.head(policy.sample_rows);
  const Target target =
      state.objective.working_target(rows, link_values(state, rows, runner), Vector::Ones(1));
  std::vector<Index> inputs;
  for (const Index j : spec.inputs()) {
    if (!rows.source->layout().is_level(j)) inputs.push_back(j);
  }
  for (const Ridge& ridge : state.ridges) {
    if (ridge.spec->is_detail()) inputs.erase(std::find(inputs.begin(), inputs.end(), ridge.support[0]));
  }
  std::vector<Detail> details(inputs.size());
  runner.for_each(count(inputs), 3 * real(rows.size * count(inputs)), [&](Index k) {
    Vector scratch;
    details[k] = measure_detail(rows.input(inputs[k], scratch), target, policy, runner);
  });
  const auto best = std::max_element(details.begin(), details.end(), [](const Detail& a, const Detail& b) {
    return a.sure_gain < b.sure_gain;
  });
  if (best == details.end() || !(best->sure_gain > policy.least_detail_gain)) return {};

  Ridge ridge;
  ridge.spec = std::make_shared<const TermSpec>(spec.detail_of(inputs[best - details.begin()]));
  ridge.support = ridge.spec->inputs();
  ridge.precisions = Vector::Ones(1);
  ridge.term.directions = spec.geometry().unit(Vector::Unit(rows.inputs(), ridge.support[0]));
  ridge.term.loadings = Vector::Ones(1);

  start_spline(ridge, std::clamp(best->used_bins, policy.least_intervals, policy.most_bins), rows,
               target.residual, target.weights, runner);
  return ridge;
}

}  // namespace ridgepursuit
