#pragma once

#include <optional>

#include "optimise/fit_state.hpp"
#include "propose/search_policy.hpp"

namespace ridgepursuit {

/// A curve of one input with many knots, if the residual clearly has detail along one that smooth curves
/// miss. Inputs that stand for a season, a place or a batch often do.
std::optional<Ridge> propose_detail(const FitState& state, Block rows, const TermSpec& spec,
                                    const SearchPolicy& policy, const Runner& runner);

}  // namespace ridgepursuit
