#pragma once

#include "optimise/fit_state.hpp"
#include "optimise/linear_model.hpp"

namespace ridgepursuit {

/// A linear model as straight ridges that obey `spec`: one for each set of columns that a term may use and
/// each independent mix of outputs. If that takes more than `most_terms`, the smallest are left out.
FitState straight_terms(const LinearModel& line, double total_penalty, Block rows, const SpecPointer& spec,
                        Index dims, Index most_terms, const Runner& runner);

}  // namespace ridgepursuit
