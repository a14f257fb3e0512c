#pragma once

#include "ridgepursuit/options.hpp"

namespace ridgepursuit {

/// Throws unless each option is in range and the combination means something.
void check_options(const Options& options, const Data& data);

}  // namespace ridgepursuit
