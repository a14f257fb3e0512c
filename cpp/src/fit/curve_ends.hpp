#pragma once

#include "model/term.hpp"
#include "select/policy.hpp"

namespace ridgepursuit {

/// Says what a term's splines do beyond its training range, which has been measured. `noise` is the fit's
/// standardised squared error.
void shape_ends(Term& term, double noise, const Policy& policy);

}  // namespace ridgepursuit
