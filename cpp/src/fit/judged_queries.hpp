#pragma once

#include "fit/kernel_tuning.hpp"

namespace ridgepursuit {

/// Queries whose responses are known, and which nothing in their estimates has seen.
struct JudgedQueries {
  Estimates estimates;
  Matrix y;
  Vector weights;
  /// The number in the first half. The halves share no unit.
  Index first_half = 0;
  /// Empty if they are independent.
  std::vector<Index> units = {};

  HeldRows corrected(const Vector& stacking, const Objective& objective) const {
    return {y, objective.bounded(estimates.eta + estimates.correction(stacking)), weights};
  }
};

/// The first queries, as the kernels that were tuned without their quarters estimate them.
JudgedQueries cross_fitted(const Kriging& kriging, const std::vector<TunedKernel>& tuned,
                           const LeftOutRows& left_out, bool are_units_known, const TrainingSet& set,
                           const Policy& policy, const Runner& runner);

/// The validation rows, as they will be predicted.
JudgedQueries validated(const Kriging& kriging, const Sum& model, const TrainingSet& set,
                        const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
