#pragma once

#include "ridges/dictionary.hpp"
#include "solvers/expansion.hpp"

namespace ridgepursuit {

/// With many inputs, a term keeps only those that it shows evidence for, which is quicker and overfits less.
bool selects_inputs(const Dictionary& dictionary);

/// Admits and drops inputs by the ridge's `input_evidence`. Returns whether the support changed.
bool revise_support(Ridge& ridge, const Dictionary& dictionary, bool is_nearly_exact);

}  // namespace ridgepursuit
