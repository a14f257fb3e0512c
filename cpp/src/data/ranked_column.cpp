#include "data/ranked_column.hpp"

#include "base/sort.hpp"
#include "base/statistics.hpp"
#include "data/row_order.hpp"

namespace ridgepursuit {

std::vector<Index> labels_by_rank(const Vector& keys, const Runner& runner) {
  const KeyedRows sorted = sort_keys(view(keys), runner);
  std::vector<Index> labels(keys.size());
  for (Index i = 0, label = 0; i < keys.size(); ++i) {
    if (i > 0 && sorted[i].key != sorted[i - 1].key) ++label;
    labels[sorted[i].row] = label;
  }
  return labels;
}

std::vector<Index> labels_by_appearance(std::vector<Index> labels) {
  std::vector<Index> renamed(*std::max_element(labels.begin(), labels.end()) + 1, -1);
  Index used = 0;
  for (Index& label : labels) {
    if (renamed[label] < 0) renamed[label] = used++;
    label = renamed[label];
  }
  return labels;
}

Vector label_counts(const std::vector<Index>& labels) {
  return sums_by_label(Vector::Ones(count(labels)), labels);
}

double share_of_ties(const Vector& counts) {
  const double n = counts.sum();
  return (dot(counts, counts) - n) / std::max(n * (n - 1), 1.0);
}

RankedColumn::RankedColumn(InputVector cells, const std::vector<Index>& rows, bool category,
                           const Runner& runner)
    : is_category(category), ranks(count(rows)) {
  const double n = real(count(rows));
  for (Index i = 0; i < ranks.size(); ++i) ranks[i] = sort_key(cells[rows[i]]);
  labels = labels_by_rank(ranks, runner);
  if (is_category) labels = labels_by_appearance(std::move(labels));
  const Vector counts = label_counts(labels);
  Vector ends = counts;
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (Index i = 0; i < ranks.size(); ++i) ranks[i] = (ends[labels[i]] - counts[labels[i]] / 2) / n - 0.5;
  tie_share = share_of_ties(counts);
}

}  // namespace ridgepursuit
