#pragma once

#include <algorithm>
#include <cmath>

#include "base/linalg.hpp"
#include "ridgepursuit/model.hpp"

namespace ridgepursuit {

constexpr bool is_of_classes(Link link) { return link == Link::logit || link == Link::softmax; }

/// Turns derivatives of link values, inputs by outputs, into those of the prediction. Not for the identity
/// link.
inline void chain_link(Link link, const Vector& prediction, Eigen::Ref<Matrix> gradient) {
  if (link == Link::softmax) gradient.colwise() -= Vector(product(gradient, prediction));
  for (Index k = 0; k < gradient.cols(); ++k)
    gradient.col(k) *= prediction[k] * (link == Link::logit ? 1 - prediction[k] : 1);
}

/// Turns link values into means or probabilities, in place.
inline void invert_link(Link link, OutputMatrix eta) {
  if (link == Link::identity) return;
  for (Index i = 0; i < eta.rows; ++i) {
    double shift = 0;
    if (link == Link::softmax) {
      shift = eta(i, 0);
      for (Index k = 1; k < eta.cols; ++k) shift = std::max(shift, eta(i, k));
    }
    // A mean stays positive, but a class may have no chance at all.
    const double lowest = link == Link::log ? -700 : -800;
    double total = 0;
    for (Index k = 0; k < eta.cols; ++k)
      total += eta(i, k) = std::exp(std::clamp(eta(i, k) - shift, lowest, 700.0));
    if (link == Link::log) continue;
    for (Index k = 0; k < eta.cols; ++k) eta(i, k) /= link == Link::logit ? 1 + eta(i, k) : total;
  }
}

}  // namespace ridgepursuit
