#include "model/calibration.hpp"

#include "base/statistics.hpp"

namespace ridgepursuit {

double NoiseCurve::operator()(double eta) const {
  const Index above = std::upper_bound(at.begin(), at.end(), eta) - at.begin();
  if (above == 0 || above == at.size()) return variance[std::max<Index>(above - 1, 0)];
  const double share = (eta - at[above - 1]) / (at[above] - at[above - 1]);
  return (1 - share) * variance[above - 1] + share * variance[above];
}

bool NoiseCurve::is_consistent() const {
  return at.size() > 0 && at.allFinite() && std::is_sorted(at.begin(), at.end()) &&
         variance.size() == at.size();
}

double quantile_at(const VectorRef& known, double level) {
  const Index last = known.size() - 1;
  const double place = level * real(last + 2) - 1;
  if (place < 0 || place >= real(last)) {
    const Index end = place < 0 ? 0 : last;
    const double normal_end = normal_quantile(real(end + 1) / real(last + 2));
    // A heavy tail keeps its stretch, and none is taken to be lighter than a normal one.
    const double stretch = last > 0 ? std::max((known[end] - known[last / 2]) / normal_end, 1.0) : 1;
    return known[end] + stretch * (normal_quantile(level) - normal_end);
  }
  const auto below = static_cast<Index>(place);
  return known[below] + (place - real(below)) * (known[below + 1] - known[below]);
}

bool Calibration::is_consistent(Index outputs) const {
  return link_limits.rows() == 2 && link_limits.cols() == outputs &&
         (link_limits.row(0).array() <= link_limits.row(1).array()).all() && quantiles.rows() > 0 &&
         quantiles.cols() == outputs && least_positive.size() == outputs && rows > 0;
}

}  // namespace ridgepursuit
