#pragma once

#include "optimise/fit_state.hpp"

namespace ridgepursuit {

/// With many inputs, a term keeps only those that it shows evidence for, which is quicker and overfits less.
bool selects_inputs(const TermSpec& spec);

/// Admits and drops groups of inputs by the ridge's `input_evidence`. Returns whether the support changed.
bool revise_support(Ridge& ridge, bool is_nearly_exact);

}  // namespace ridgepursuit
