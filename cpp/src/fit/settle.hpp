#pragma once

#include "fit/task.hpp"

namespace ridgepursuit {

/// Records the range of each term's projections on these rows.
void measure_ranges(std::vector<Term>& terms, Block rows, const Schema& schema, const Runner& runner);

/// Moves the intercept to its best value on the sum's rows, as they will be predicted, and then by `extra`.
/// Under the Poisson and log losses the best value balances the totals.
void balance(Sum& sum, const Schema& schema, const Objective& objective, const Runner& runner,
             const Vector& extra = {});

/// Gives a fitted sum the form in which it predicts: its curves level off beyond its rows, and it balances.
void settle(Sum& sum, const Task& task, const Runner& runner, const Vector& extra_shift = {});

}  // namespace ridgepursuit
