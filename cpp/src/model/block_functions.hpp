#pragma once

#include "model/ensemble.hpp"

// A model on one block of at most TermBlock::kRows finite, encoded rows.
namespace ridgepursuit {

using BlockFunction = void (*)(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);

void link_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);
void predict_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);
void terms_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);
void gradient_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner);

/// The standardised link values that kriging corrects, within their limits.
Matrix global_link_values(const Ensemble& data, InputMatrix x);
/// `link_block` for a kriged model. It returns the kernels' variances.
Vector kriged_link_block(const Ensemble& data, InputMatrix x, OutputMatrix out);

/// Calls flag(row, term) wherever a projection is beyond its training range.
void find_outside_terms(const Ensemble& data, InputMatrix x, const std::function<void(Index, Index)>& flag);

/// The nanoseconds that predicting one row takes, roughly.
double row_work(const Ensemble& data);
/// The same for its deviation, and the rows whose deviations are best found together.
inline double deviation_work(const Ensemble& data) { return 2000 + row_work(data); }
inline Index deviation_rows(const Ensemble& data) { return data.is_kriged() ? TermBlock::kRows : 2048; }

}  // namespace ridgepursuit
