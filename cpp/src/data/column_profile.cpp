#include "data/column_profile.hpp"

#include <cmath>

namespace ridgepursuit {
namespace {

struct Repeated {
  double value;
  Index rows;
};

std::vector<Repeated> distinct_values(const std::vector<double>& sorted) {
  std::vector<Repeated> values;
  for (const double value : sorted) {
    if (values.empty() || values.back().value != value) values.push_back({value, 0});
    ++values.back().rows;
  }
  return values;
}

/// Whether all values outside [first, last] are far from those inside.
bool is_isolated(const std::vector<Repeated>& values, Index first, Index last, const DataPolicy& policy) {
  const auto gap = [&](Index below) { return values[below + 1].value - values[below].value; };
  const auto reach = [&](Index edge, Index far_quartile, double step) {
    const double distance = std::abs(values[edge].value - values[far_quartile].value);
    return policy.code_gap_in_distances * distance + policy.code_gap_in_steps * step;
  };
  const Index quarter = (last - first) / 4;
  return (first == 0 || gap(first - 1) > reach(first, last - quarter, gap(first))) &&
         (last + 1 == count(values) || gap(last) > reach(last, first + quarter, gap(last - 1)));
}

/// How many times longer the upper tail of warp(numbers) is than the lower one.
template <class Warp>
double tail_ratio(const std::vector<double>& sorted, const DataPolicy& policy, const Warp& warp) {
  const auto tail = static_cast<Index>(policy.skew_tail * real(count(sorted)));
  const double middle = warp(sorted[sorted.size() / 2]);
  return (warp(sorted[count(sorted) - 1 - tail]) - middle) / (middle - warp(sorted[tail]));
}

/// The shift that puts the least of these right-skewed numbers a little above zero.
double shift_for(const std::vector<double>& sorted, const DataPolicy& policy) {
  const double least = sorted[0];
  if (least > 0 &&
      tail_ratio(sorted, policy, [&](double x) { return std::log(x / least); }) < policy.skew_ratio)
    return 0;
  const auto above = std::upper_bound(sorted.begin(), sorted.end(), least);
  return above[static_cast<Index>(policy.shift_quantile * real(sorted.end() - above))] - least - least;
}

}  // namespace

std::vector<double> find_codes(const std::vector<double>& sorted, const DataPolicy& policy) {
  std::vector<Repeated> values = distinct_values(sorted);
  Index below = 0;
  Index above = 0;
  for (Index low = 0; low <= policy.most_codes; ++low) {
    for (Index high = 0; high <= policy.most_codes && 2 * (low + high) < count(values); ++high) {
      if (low + high <= below + above || !is_isolated(values, low, count(values) - 1 - high, policy))
        continue;
      below = low;
      above = high;
    }
  }
  values.erase(values.begin() + below, values.end() - above);
  std::stable_sort(values.begin(), values.end(),
                   [](const Repeated& a, const Repeated& b) { return a.rows > b.rows; });
  std::vector<double> codes;
  for (const Repeated& far : values) {
    if (far.rows > 1) codes.push_back(far.value);
  }
  return codes;
}

std::optional<Input> suggest_logarithm(const std::vector<double>& sorted, const DataPolicy& policy) {
  if (count(distinct_values(sorted)) < policy.least_skewed_values) return {};
  const double ratio = tail_ratio(sorted, policy, [](double x) { return x; });
  if (!(ratio > policy.skew_ratio || ratio < 1 / policy.skew_ratio)) return {};
  Input input;
  input.kind = InputKind::logarithm;
  input.sign = ratio > 1 ? 1 : -1;
  std::vector<double> turned = sorted;
  if (input.sign < 0) std::transform(sorted.rbegin(), sorted.rend(), turned.begin(), std::negate<>());
  input.shift = shift_for(turned, policy);
  input.floor = policy.logarithm_floor * (turned[0] + input.shift);
  if (!(std::isnormal(input.floor) && input.floor > 0 && (turned.back() + input.shift) / input.floor < 1e300))
    return {};
  return input;
}

}  // namespace ridgepursuit
