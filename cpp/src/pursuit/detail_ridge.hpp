#pragma once

#include <optional>

#include "ridges/dictionary.hpp"
#include "solvers/expansion.hpp"

namespace ridgepursuit {

/// A curve of one input with many knots, if the residual clearly has detail along one that smooth curves
/// miss. Inputs that stand for a season, a place or a batch often do.
std::optional<Ridge> propose_detail(const Expansion& expansion, Rows rows, const Dictionary& dictionary,
                                    const Runner& runner);

}  // namespace ridgepursuit
