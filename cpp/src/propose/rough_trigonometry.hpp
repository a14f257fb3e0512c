#pragma once

#include "ridgepursuit/views.hpp"

namespace ridgepursuit {

/// Cosines and sines to three digits, which is all that a start needs.
void rough_cos_sin(const float* phase, Index n, float* cosine, float* sine);

}  // namespace ridgepursuit
