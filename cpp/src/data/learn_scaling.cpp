#include "data/learn_scaling.hpp"

#include "base/statistics.hpp"
#include "data/fences.hpp"
#include "data/real_tails.hpp"

namespace ridgepursuit {
namespace {

struct Moments {
  double mean = 0;
  double deviation = 0;
};

/// Of the values clipped to [low, high]; safe from overflow and from offsets.
Moments moments(const VectorRef& values, const VectorRef& weights, double low, double high) {
  const double half = high / 2 - low / 2;
  if (half <= 2e-16 * std::max(std::abs(low), std::abs(high)) || half < 1e-300) return {low, 0};
  const double middle = low + half;
  const auto unit = (values.array().max(low).min(high) - middle) * (1 / half);
  const double total = weights.sum();
  const double mean = (weights.array() * unit).sum() / total;
  const double variance = (weights.array() * (unit - mean).square()).sum() / total;
  return {middle + half * mean, half * std::max(std::sqrt(variance), 1e-8)};
}

void set_units(InputSpace& space, Index j, const VectorRef& values, const VectorRef& weights) {
  Scaling& scaling = space.scaling;
  const double low = std::max(scaling.seen_low[j], scaling.clip_low[j]);
  const double high = std::min(scaling.seen_high[j], scaling.clip_high[j]);
  const Moments found = moments(values, weights, low, high);
  scaling.center[j] = found.mean;
  scaling.scale[j] = 1;
  if (found.deviation == 0) {
    scaling.clip_low[j] = scaling.clip_high[j] = low;
    return;
  }
  // A dummy is scaled by its range, so that a rare one stays small.
  const bool is_dummy = std::all_of(values.data(), values.data() + values.size(),
                                    [&](double value) { return value == low || value == high; });
  scaling.scale[j] =
      std::max(found.deviation, (is_dummy ? 1 : space.policy->least_scale_share) * (high / 2 - low / 2));
}

/// A level is a dummy that is 1 on this share of the weight.
void set_level_units(Scaling& scaling, Index j, double share, double share_of_others) {
  scaling.seen_low[j] = share_of_others > 0 ? 0 : 1;
  scaling.seen_high[j] = share > 0 ? 1 : 0;
  scaling.center[j] = share / (share + share_of_others);
  scaling.scale[j] = 0.5;
  if (scaling.seen_low[j] == scaling.seen_high[j])
    scaling.clip_low[j] = scaling.clip_high[j] = scaling.center[j];
}

void set_factor_units(InputSpace& space, Block rows, Index category) {
  const InputLayout::Category& factor = space.layout.categories[category];
  Vector sums = Vector::Zero(factor.levels);
  const VectorRef weights = rows.weights();
  for (Index i = 0; i < rows.size; ++i) sums[rows.codes(category)[i]] += weights[i];
  for (Index level = 0; level < factor.levels; ++level)
    set_level_units(space.scaling, factor.first + level, sums[level], sums.sum() - sums[level]);
}

/// A side is clipped only if it has a value well beyond its fence, and then no tamer value is.
void set_fences(InputSpace& space, Index j, const VectorRef& column) {
  Scaling& scaling = space.scaling;
  const Index n = std::min(column.size(), space.policy->small_sample_rows);
  const Fences near =
      find_fences(n, [&](Index rank) { return order_statistic(column.head(n), rank); }, *space.policy);
  const double extra = (near.high / 3 - near.low / 3) * space.policy->wild_ranges;
  if (scaling.seen_low[j] < near.low - extra) {
    scaling.clip_low[j] = near.low;
    for (const double value : column) {
      if (value >= near.low - extra) scaling.clip_low[j] = std::min(scaling.clip_low[j], value);
    }
  }
  if (scaling.seen_high[j] > near.high + extra) {
    scaling.clip_high[j] = near.high;
    for (const double value : column) {
      if (value <= near.high + extra) scaling.clip_high[j] = std::max(scaling.clip_high[j], value);
    }
  }
}

void drop_fences(InputSpace& space, Index j, const VectorRef& values, const VectorRef& weights) {
  space.scaling.clip_low[j] = -kInfinity;
  space.scaling.clip_high[j] = kInfinity;
  set_units(space, j, values, weights);
}

void clip_at_margin(Scaling& scaling, Index j, double margin) {
  const double low = std::max(scaling.seen_low[j], scaling.clip_low[j]);
  const double high = std::min(scaling.seen_high[j], scaling.clip_high[j]);
  if (low >= high) return;
  scaling.clip_low[j] = std::max(scaling.clip_low[j], low - margin * (high - low));
  scaling.clip_high[j] = std::min(scaling.clip_high[j], high + margin * (high - low));
}

void set_response_units(InputSpace& space, Block rows, ResponseUnits units) {
  Scaling& scaling = space.scaling;
  scaling.y_center = Vector::Zero(rows.outputs());
  scaling.y_scale = Vector::Ones(rows.outputs());
  for (Index k = 0; k < rows.outputs() && units != ResponseUnits::none; ++k) {
    const VectorRef y = rows.y().col(k);
    Moments found = moments(y, rows.weights(), y.minCoeff(), y.maxCoeff());
    if (units == ResponseUnits::relative) {
      scaling.y_center[k] = found.mean > 0 ? std::log(found.mean) : 0;
      continue;
    }
    if (units == ResponseUnits::robust && found.deviation > 0) {
      const Block some = rows.head(space.policy->small_sample_rows);
      const double center = weighted_quantile(y.head(some.size), some.weights(), 0.5);
      const double deviation = robust_deviation(y.head(some.size), center, some.weights());
      if (deviation > 0) found = {center, deviation};
    }
    scaling.y_center[k] = found.mean;
    scaling.y_scale[k] = found.deviation > 0 ? found.deviation : 1;
  }
}

}  // namespace

void learn_scaling(InputSpace& space, Block rows, ResponseUnits units, double margin, const Runner& runner) {
  const Index d = rows.inputs();
  Scaling& scaling = space.scaling;
  scaling.center = scaling.scale = scaling.seen_low = scaling.seen_high = Vector(d);
  scaling.clip_low.setConstant(d, -kInfinity);
  scaling.clip_high.setConstant(d, kInfinity);
  set_response_units(space, rows, units);
  const InputLayout& layout = space.layout;
  runner.for_each(d, real(rows.size * d) + 2e4 * real(d), [&](Index j) {
    if (layout.is_level(j)) {
      if (j == layout.categories[layout.category_of[j]].first)
        set_factor_units(space, rows, layout.category_of[j]);
      return;
    }
    Vector scratch;
    const VectorRef values = rows.input(j, scratch);
    scaling.seen_low[j] = values.minCoeff();
    scaling.seen_high[j] = values.maxCoeff();
    set_fences(space, j, values);
    set_units(space, j, values, rows.weights());
  });
  for (const Index j : find_real_tails(rows, units == ResponseUnits::relative, runner)) {
    Vector scratch;
    drop_fences(space, j, rows.input(j, scratch), rows.weights());
    space.has_real_tails = true;
  }
  for (Index j = 0; j < d; ++j) clip_at_margin(scaling, j, margin);
}

void relearn_scaling(InputSpace& space, Index j, const VectorRef& values, const VectorRef& weights,
                     double low, double high, double margin) {
  space.scaling.seen_low[j] = std::min(values.minCoeff(), low);
  space.scaling.seen_high[j] = std::max(values.maxCoeff(), high);
  drop_fences(space, j, values, weights);
  clip_at_margin(space.scaling, j, margin);
}

}  // namespace ridgepursuit
