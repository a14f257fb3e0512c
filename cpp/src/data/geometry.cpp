#include "data/geometry.hpp"

#include "data/row_source.hpp"

namespace ridgepursuit {
namespace {

bool varies(Block rows, Index j) {
  if (rows.source->layout().is_level(j))
    return rows.source->level_input(j, true) != rows.source->level_input(j, false);
  Vector scratch;
  const VectorRef z = rows.input(j, scratch);
  return std::any_of(z.data(), z.data() + z.size(), [](double value) { return value != 0; });
}

}  // namespace

Block moment_rows(Block rows) {
  const DataPolicy& policy = *rows.source->space().policy;
  return rows.head(std::max(policy.sample_rows, policy.moment_rows_per_input * rows.inputs()));
}

Geometry::Geometry(Block rows, const Runner& runner) {
  const DataPolicy& policy = *rows.source->space().policy;
  const InputLayout& layout = rows.source->layout();
  const Index d = rows.inputs();
  const Block some = moment_rows(rows);
  linear = LinearFit(some, runner);
  regularised = covariance();
  effective_rows.resize(d);
  Vector scratch;
  for (Index j = 0; j < d; ++j) {
    if (varies(rows, j)) {
      const bool starts_column = varying.empty() || layout.column_of[varying.back()] != layout.column_of[j];
      if (starts_column) columns.emplace_back();
      if (starts_column || !layout.is_level(j)) groups.emplace_back();
      for (std::vector<Index>* inputs : {&varying, &columns.back(), &groups.back()}) inputs->push_back(j);
    }
    const VectorRef z = some.input(j, scratch);
    const auto squares = z.array().square();
    effective_rows[j] = std::max(square(squares.sum()) / (squares.square().sum() + 1e-300), 1.0) *
                        real(rows.size) / real(some.size);
    const double variance = covariance()(j, j);
    const double for_dummy =
        std::min(policy.dummy_variance, policy.dummy_prior_rows / real(rows.size) + (variance > 0 ? 0 : 1));
    regularised(j, j) += std::clamp(linear.penalty, 1e-9, real(d) / real(some.size)) +
                         (variance < policy.dummy_variance ? for_dummy : 0);
  }
  inputs_per_row = real(count(varying)) / real(rows.size);
  const Cholesky factor(regularised);
  whitener = factor.inverse_factor(&runner).transpose();
  for (Index j = 0; j < d; ++j) {
    if (!std::binary_search(varying.begin(), varying.end(), j)) whitener.row(j).setZero();
  }
  well_conditioned = factor.pivots().minCoeff() > policy.least_pivot;
}

double Geometry::deviation(const VectorRef& direction) const {
  // The small term gives a length to directions that collinear inputs cancel.
  const double variance = direction.dot(product(covariance(), direction).col(0));
  return std::sqrt(std::max(variance, 1e-13 * direction.squaredNorm()));
}

Array Geometry::pooled(Array by_input) const {
  for (const std::vector<Index>& group : groups) {
    double sum = 0;
    for (const Index j : group) sum += by_input[j];
    for (const Index j : group) by_input[j] = sum;
  }
  return by_input;
}

const std::vector<Index>* Geometry::sole_group(const VectorRef& direction) const {
  const std::vector<Index>* sole = nullptr;
  for (const std::vector<Index>& group : groups) {
    if (std::all_of(group.begin(), group.end(), [&](Index j) { return direction[j] == 0; })) continue;
    if (sole != nullptr) return nullptr;
    sole = &group;
  }
  return sole;
}

}  // namespace ridgepursuit
