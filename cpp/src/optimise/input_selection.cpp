#include "optimise/input_selection.hpp"

#include <utility>

namespace ridgepursuit {

bool selects_inputs(const TermSpec& spec) {
  // Nearly collinear inputs matter only in combination, which a test of each alone cannot see.
  const Geometry& geometry = spec.geometry();
  return !spec.is_sparse() && geometry.well_conditioned && geometry.inputs_per_row < 0.5 &&
         count(geometry.varying) > 32;
}

bool revise_support(Ridge& ridge, const TermSpec& spec, bool is_nearly_exact) {
  if (ridge.input_evidence.size() == 0) return false;
  // With few inputs, only terms that began as one input are tested, strictly, unless there is next to no
  // noise to fit.
  const double false_share = selects_inputs(spec) ? 0.3 : 0.001;
  const bool admits_all = is_nearly_exact && !selects_inputs(spec);
  const Index least = admits_all ? kMaxInputs : (ridge.term.dims() == 1 ? 1 : 4);
  // Benjamini and Hochberg's rule is strict when few inputs matter, and lenient when many do.
  const std::vector<Index>& inputs = spec.geometry().varying;
  const Vector evidence = std::exchange(ridge.input_evidence, {})(inputs);
  const std::vector<Index> order = ascending(-evidence);
  Index kept = std::min(count(order), spec.max_inputs());
  while (kept > least &&
         std::erfc(std::sqrt(evidence[order[kept - 1]] / 2)) > false_share * real(kept) / real(count(order)))
    --kept;
  std::vector<Index> support(kept);
  for (Index k = 0; k < kept; ++k) support[k] = inputs[order[k]];
  std::sort(support.begin(), support.end());
  if (support == ridge.support) return false;

  Matrix directions = Matrix::Zero(ridge.term.directions.rows(), ridge.term.dims());
  directions(support, Eigen::all) = ridge.term.directions(support, Eigen::all);
  // A term whose weights are all weak would be changed beyond repair.
  for (Index axis = 0; axis < directions.cols(); ++axis) {
    const Geometry& geometry = spec.geometry();
    const auto before = ridge.term.directions.col(axis);
    if (geometry.deviation(before - directions.col(axis)) > 0.8 * geometry.deviation(before)) return false;
    directions.col(axis) *= spec.rescaling(directions.col(axis));
  }
  Vector precisions = Vector::Constant(directions.rows(), 1 / ridge.precisions.cwiseInverse().mean());
  precisions(ridge.support) = ridge.precisions;
  ridge.precisions = precisions(support);
  ridge.term.directions = std::move(directions);
  ridge.support = std::move(support);
  return true;
}

}  // namespace ridgepursuit
