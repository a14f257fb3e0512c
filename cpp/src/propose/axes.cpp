#include "propose/axes.hpp"

#include "base/indexing.hpp"
#include "base/statistics.hpp"

namespace ridgepursuit {

Axes::Axes(Block rows, const Vector& pulls, const TermSpec& spec)
    : spec_(&spec), level_means_(Vector::Ones(rows.inputs())) {
  if (rows.source->layout().has_factors()) moments_ = rows.accumulate(pulls);
  for (const std::vector<Index>& group : spec.groups()) {
    if (group.size() == 1) continue;
    const Vector means =
        Cholesky(submatrix(spec.geometry().regularised, group)).solve(entries(moments_, group));
    for (Index k = 0; k < count(group); ++k) level_means_[group[k]] = means[k];
  }
}

Matrix Axes::directions(const std::vector<Index>& groups) const {
  Matrix axes = Matrix::Zero(level_means_.size(), count(groups));
  for (Index k = 0; k < count(groups); ++k) {
    for (const Index j : spec_->groups()[groups[k]]) axes(j, k) = level_means_[j];
  }
  return axes;
}

std::vector<Index> Axes::promising(const SingleBlock& rows, const FloatVector& pulls, Index wanted) const {
  if (count(spec_->groups()) <= wanted) return indices(count(spec_->groups()));
  std::vector<Index> best = ascending_by(count(spec_->groups()), [&](Index g) {
    const std::vector<Index>& group = spec_->groups()[g];
    if (rows.rows().source->layout().is_level(group[0])) {
      // Each degree of freedom explains 1 / n by chance, and a number has two.
      const double explained = entries(moments_, group).dot(entries(level_means_, group));
      return (real(count(group) - 3) - explained) / real(pulls.size());
    }
    const auto z = rows.input(group[0]);
    const float quadratic = square(pulls.dot(z.cwiseAbs2())) / (z.cwiseAbs2().squaredNorm() + 1e-20F);
    return -square(pulls.dot(z)) / (z.squaredNorm() + 1e-20) - quadratic;
  });
  best.resize(wanted);
  return best;
}

}  // namespace ridgepursuit
