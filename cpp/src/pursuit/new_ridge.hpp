#pragma once

#include "search/search.hpp"
#include "solvers/expansion.hpp"

namespace ridgepursuit {

/// Ridges that might improve the expansion on these rows, each with its curve and prior started.
std::vector<Ridge> propose_ridges(const Expansion& expansion, Rows rows, const Dictionary& dictionary,
                                  Index dims, double tolerance, Random& random, const Runner& runner);

/// Adds a ridge, centred, and shrunk until it does not raise the deviance on these rows.
void add_ridge(Expansion& expansion, Ridge ridge, Rows rows, const Runner& runner);

}  // namespace ridgepursuit
