#include "optimise/input_selection.hpp"

#include <utility>

#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

/// A group's evidence as a squared z-score. A factor's levels give a chi-squared statistic, whose cube root
/// is nearly normal (Wilson and Hilferty).
double group_evidence(const std::vector<Index>& group, const Vector& by_input) {
  if (group.size() == 1) return by_input[group[0]];
  double mean = 0;
  for (const Index j : group) mean += by_input[j] / real(count(group));
  const double variance = 2 / (9 * real(count(group) - 1));
  return square(std::max(std::cbrt(mean) - 1 + variance, 0.0)) / variance;
}

/// The inputs of the groups that pass Benjamini and Hochberg's rule, which is strict when few matter and
/// lenient when many do.
std::vector<Index> supported_inputs(const Ridge& ridge, const Vector& by_input, bool is_nearly_exact) {
  const TermSpec& spec = *ridge.spec;
  // A plane keeps spare groups, with which it can still turn. With few inputs and next to no noise to fit,
  // nothing is gained by leaving one out.
  const bool admits_all = is_nearly_exact && !selects_inputs(spec);
  const Index least = admits_all ? kMaxInputs : ridge.term.dims() * ridge.term.dims();
  const Index groups = count(spec.groups());
  const auto evidence = [&](Index g) { return group_evidence(spec.groups()[g], by_input); };
  const std::vector<Index> order = ascending_by(groups, [&](Index g) { return -evidence(g); });
  Index kept = spec.is_sparse() ? spec.most_columns() : groups;
  while (kept > least &&
         std::erfc(std::sqrt(evidence(order[kept - 1]) / 2)) > ridge.false_share * real(kept) / real(groups))
    --kept;
  std::vector<Index> support;
  for (Index k = 0; k < kept; ++k)
    support.insert(support.end(), spec.groups()[order[k]].begin(), spec.groups()[order[k]].end());
  std::sort(support.begin(), support.end());
  return support;
}

}  // namespace

bool selects_inputs(const TermSpec& spec) {
  // Nearly collinear inputs matter only in combination, which a test of each alone cannot see.
  const Geometry& geometry = spec.geometry();
  return !spec.is_sparse() && geometry.well_conditioned &&
         geometry.inputs_per_row < spec.policy().selective_inputs_per_row &&
         count(spec.inputs()) > spec.policy().selective_inputs;
}

bool revise_support(Ridge& ridge, bool is_nearly_exact) {
  if (ridge.input_evidence.size() == 0) return false;
  const TermSpec& spec = *ridge.spec;
  std::vector<Index> support =
      supported_inputs(ridge, std::exchange(ridge.input_evidence, {}), is_nearly_exact);
  if (support == ridge.support) return false;

  Matrix directions = only_rows(ridge.term.directions, support);
  for (Index axis = 0; axis < directions.cols(); ++axis) {
    const auto before = ridge.term.directions.col(axis);
    if (spec.geometry().deviation(before - directions.col(axis)) >
        spec.policy().most_selection_change * spec.geometry().deviation(before))
      return false;
    directions.col(axis) *= spec.rescaling(directions.col(axis));
  }
  Vector precisions = Vector::Constant(directions.rows(), 1 / ridge.precisions.cwiseInverse().mean());
  for (Index k = 0; k < count(ridge.support); ++k) precisions[ridge.support[k]] = ridge.precisions[k];
  ridge.precisions = entries(precisions, support);
  ridge.term.directions = std::move(directions);
  ridge.support = std::move(support);
  return true;
}

}  // namespace ridgepursuit
