#pragma once

#include "data/row_source.hpp"

namespace ridgepursuit {

/// Models the inputs' correlations as equal noise in all directions, but for the principal components whose
/// variance that noise cannot explain.
Imputer learn_imputer(Block rows);

}  // namespace ridgepursuit
