#pragma once

#include "ridgepursuit/options.hpp"

namespace ridgepursuit {

/// Throws unless the shapes agree, the weights and validation rows are usable, and the size is within limits.
void check_data(const Data& data, const Options& options);

/// Throws unless each option is in range and the combination means something.
void check_options(const Options& options, const Data& data);

/// Whether held-out rows near a local fit's centre choose its band, or its steps from a given model.
inline bool tunes_band(const Options& options) {
  return options.local && (!options.local->epsilon || !options.local->w || options.local->init);
}

}  // namespace ridgepursuit
