#include "propose/detail_ridge.hpp"

#include "optimise/spline_fit.hpp"
#include "propose/search.hpp"
#include "optimise/knots.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kMostBins = 240;
constexpr Index kDetailRows = 32768;

struct Detail {
  /// The share of the squared residual that the bins' true means explain, less some standard errors.
  double sure_gain = 0;
  Index used_bins = 0;
};

/// Products of different rows' residuals in one bin have mean zero, unless the bin has an effect of its own.
Detail measure_detail(const VectorRef& input, const Target& target, const Runner& runner) {
  // The bins are a spline's pieces, so they follow a skewed input as its knots will.
  const BasisPointer bins =
      blank_spline(input, std::min(kMostBins, input.size() / 8), false, runner).bases()[0];
  Eigen::Array3Xd sums = Eigen::Array3Xd::Zero(3, count(bins->pieces()));
  bins->locate(input.data(), input.size(), [&](Index i, Index bin) {
    const double pull = target.weights[i] * target.residual[i];
    sums.col(bin) += Eigen::Array3d(target.weights[i], pull, pull * pull);
  });
  const Array weights = sums.row(0) + 1e-300;
  const Array chance = sums.row(2).transpose() / weights;
  const double gain = (sums.row(1).transpose().square() / weights - chance).sum();
  const double error = std::sqrt(2 * chance.square().sum());
  // A trial with many knots is slow, so it takes more standard errors to earn one.
  const Index used = (sums.row(0) > 0).count();
  return {(gain - real(used) / 100 * error) / target.weights.dot(target.residual.cwiseAbs2()), used};
}

}  // namespace

std::optional<Ridge> propose_detail(const FitState& state, Block rows, const TermSpec& spec,
                                    const Runner& runner) {
  if (spec.has_atoms() || rows.y().cols() > 1 || rows.size < 200) return {};
  rows = rows.head(kDetailRows);
  const Target target =
      working_target(state.loss, rows, link_values(state, rows, runner), Vector::Ones(1));
  std::vector<Index> inputs = spec.geometry().varying;
  for (const Ridge& ridge : state.ridges) {
    if (ridge.is_detail) inputs.erase(std::find(inputs.begin(), inputs.end(), ridge.support[0]));
  }
  std::vector<Detail> details(inputs.size());
  runner.for_each(count(inputs), 3 * real(rows.size * count(inputs)),
                  [&](Index k) { details[k] = measure_detail(rows.z().col(inputs[k]), target, runner); });
  const auto best = std::max_element(details.begin(), details.end(), [](const Detail& a, const Detail& b) {
    return a.sure_gain < b.sure_gain;
  });
  if (best == details.end() || !(best->sure_gain > 0.005)) return {};

  Ridge ridge;
  ridge.is_detail = true;
  ridge.support = {inputs[best - details.begin()]};
  ridge.precisions = Vector::Ones(1);
  ridge.term.directions = spec.geometry().unit(Vector::Unit(rows.z().cols(), ridge.support[0]));
  ridge.term.loadings = Vector::Ones(1);
  start_spline(ridge, std::clamp<Index>(best->used_bins * 4 / 3, 6, kMostBins), rows, target.residual,
               target.weights, runner);
  return ridge;
}

}  // namespace ridgepursuit
