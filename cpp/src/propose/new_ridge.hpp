#pragma once

#include "optimise/fit_state.hpp"
#include "propose/search.hpp"

namespace ridgepursuit {

/// Ridges that might improve the state on these rows, each with its curve and prior started.
std::vector<Ridge> propose_ridges(const FitState& state, Block rows, const SpecPointer& spec, Index dims,
                                  double tolerance, const SearchPolicy& policy, Random& random,
                                  const Runner& runner);

/// Adds a ridge, centred, and shrunk until it does not raise the deviance on these rows.
void add_ridge(FitState& state, Ridge ridge, Block rows, const Runner& runner);

}  // namespace ridgepursuit
