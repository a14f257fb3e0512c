#pragma once

#include "model/ensemble.hpp"

// A model on one block of at most TermBlock::kRows finite, encoded rows.
namespace ridgepursuit {

using BlockFunction = void (*)(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);

void link_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);
void predict_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);
void terms_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);
void gradient_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);

/// Calls flag(row, term) wherever a projection is beyond its training range.
void find_outside_terms(const Ensemble& data, InputMatrix x, const std::function<void(Index, Index)>& flag);

/// The nanoseconds that predicting one row takes, roughly.
double row_work(const Ensemble& data);

}  // namespace ridgepursuit
