#pragma once

#include "select/policy.hpp"

namespace ridgepursuit {

/// Standardised rows whose inputs for levels' effects are still zero, and what describes them.
struct UnfinishedRows {
  Schema& schema;
  InputSpace& space;
  RowSource& source;
  /// How far inputs run on beyond their range.
  double margin;
  /// Each row's.
  std::vector<std::uint8_t> folds;
};

/// Fits the effects into the schema, gives the rows their out-of-fold values, and learns the geometry anew.
void fit_effect_inputs(const UnfinishedRows& rows, const Options& options, const Objective& objective,
                       const Policy& policy, const Runner& runner);

/// The projections that a prediction will find for training rows, which then get their levels' final effects.
Matrix project_as_predicted(Block rows, const Schema& schema, const Matrix& directions);

}  // namespace ridgepursuit
