#pragma once

#include "data/row_source.hpp"

namespace ridgepursuit {

/// What a loss needs of the responses' units.
enum class ResponseUnits : std::uint8_t {
  /// Probabilities stay as they are.
  none,
  /// Mean 0 and deviation 1.
  standard,
  /// The same by the median and a robust deviation.
  robust,
  /// Mean 1, for a log link.
  relative
};

/// Learns the space's scaling from its unstandardised rows. Inputs are clipped at `margin` times their range
/// beyond it, and wild values at a fence, unless the response shows that they are real.
void learn_scaling(InputSpace& space, Block rows, ResponseUnits units, double margin, const Runner& runner);

/// Learns one input's scaling anew, without fences, for a range of at least [low, high].
void relearn_scaling(InputSpace& space, Index j, const VectorRef& values, const VectorRef& weights,
                     double low, double high, double margin);

}  // namespace ridgepursuit
