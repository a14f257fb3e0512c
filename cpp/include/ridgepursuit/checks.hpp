#pragma once

#include "ridgepursuit/export.h"
#include "ridgepursuit/views.hpp"

// The core's input checks, for hosts that prepare data before they call it.
namespace ridgepursuit {

RIDGEPURSUIT_API bool all_finite(InputMatrix values);

/// Throws unless the weights are absent, or finite, non-negative, not all zero and one per row.
RIDGEPURSUIT_API void require_weights(InputVector weights, Index rows, const char* name = "sample_weight");

}  // namespace ridgepursuit
