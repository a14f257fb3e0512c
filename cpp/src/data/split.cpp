#include "data/split.hpp"

namespace ridgepursuit {

std::vector<Index> Split::order(Index bag) const {
  std::vector<Index> rows = indices(rows_);
  std::rotate(rows.begin(), rows.begin() + bag * stride_ % rows_, rows.end());
  return rows;
}

std::vector<Index> Split::left_out_rows(Index bag) const {
  const std::vector<Index> rows = order(bag);
  return {rows.end() - left_out_, rows.end()};
}

Fold Split::fold(Index bag, Index bags, Block rows, Block validation, std::optional<RowSource>& storage,
                 const Runner& runner) const {
  if (bag > 0 && left_out_ > 0) rows = storage.emplace(rows, order(bag), runner).all();
  const Block train = rows.head(rows_ - left_out_);
  const bool refits = bags == 1 && left_out_ > 0;
  return {train, validation.size > 0 ? validation : rows.slice(train.size, left_out_), refits,
          bags == 1 && !refits};
}

}  // namespace ridgepursuit
