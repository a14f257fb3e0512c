#include "fit/left_out_rows.hpp"

namespace ridgepursuit {

LeftOutRows::LeftOutRows(const Kriging& kriging, const std::vector<BagResult>& bags, const TrainingSet& set,
                         const Policy& policy, const Runner& runner)
    : rows_(&kriging.rows),
      units_(set.units().value_or(Units())),
      bag_of_row_(set.rows().size, bags[0].unseen.empty() ? 0 : -1),
      eta_(set.rows().size, set.rows().outputs()) {
  const Block all = set.rows();
  for (Index k = 0; k < count(bags); ++k) {
    // After a round of folds, every row has its bag.
    if (k > 0 && std::find(bag_of_row_.begin(), bag_of_row_.end(), -1) == bag_of_row_.end()) break;
    for (const Index i : bags[k].unseen) bag_of_row_[i] = k;
    FloatMatrix& fits = fits_.emplace_back(all.outputs(), all.size);
    runner.for_blocks(all.size, 1024, 100, [&](Index first, Index size) {
      const Matrix eta = set.objective().bounded(bags[k].sum.link_values(all.slice(first, size), runner));
      fits.middleCols(first, size) =
          (on_kriged_scale(kriging.link, eta).transpose().colwise() - kriging.center).cast<float>();
      for (Index i = 0; i < size; ++i) {
        if (bag_of_row_[first + i] == k) eta_.row(first + i) = eta.row(i);
      }
    });
  }
  if (units_.are_timed()) ages_ = Split(all, units_, policy.folds, 0, 0, runner).fold_of_row();
  const int oldest = ages_.empty() ? 0 : *std::max_element(ages_.begin(), ages_.end());
  for (Index i = 0; i < all.size; ++i) {
    const bool has_past = ages_.empty() || ages_[i] < oldest;
    if (bag_of_row_[i] >= 0 && has_past) queries_.push_back(i);
  }
}

bool LeftOutRows::has_enough_queries() const {
  const auto judge = std::find_if(queries_.begin(), queries_.end(), [&](Index i) { return can_judge(i); });
  return judge != queries_.end() && std::any_of(queries_.begin(), queries_.end(),
                                                [&](Index i) { return quarter_of(i) != quarter_of(*judge); });
}

double LeftOutRows::global_error(Index row) const {
  return (rows_->targets.col(row) - fits_[bag_of_row_[row]].col(row)).cast<double>().norm();
}

void LeftOutRows::load(LocalSystems& systems, Index lane, Index row, Visible visible,
                       const NeighborIndex& index, Index cells) const {
  const FloatMatrix& fits = fits_[bag_of_row_[row]];
  Vector point = rows_->points.col(row).cast<double>();
  point.tail(fits.rows()) = fits.col(row).cast<double>();
  const auto is_usable = [&](Index other) {
    if (quarter_of(other) == visible.hidden_quarter) return false;
    if (!ages_.empty()) return ages_[other] > ages_[row];
    return visible.own_unit ? other != row : unit_of(other) != unit_of(row);
  };
  systems.load(lane, point, index.nearest(point, systems.kernel().neighbors, cells, std::cref(is_usable)),
               *rows_, fits);
}

}  // namespace ridgepursuit
