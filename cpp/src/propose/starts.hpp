#pragma once

#include "propose/search.hpp"

namespace ridgepursuit {

/// Directions of unit deviation from which to search, one a column: the linear fit, the extreme axes of
/// curvature, Fourier peaks, splits of the parents, the inputs' own axes and random ones.
/// `breadth` scales their number.
Matrix find_starts(const Target& target, const TermSpec& spec, const SearchSettings& settings, Index breadth,
                   Random& random, const Runner& runner);

}  // namespace ridgepursuit
