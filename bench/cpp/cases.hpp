#pragma once

#include <string>

#include "base/random.hpp"
#include "ridgepursuit/pursuit.hpp"

// Every kind of fit, with data that suit it; for the harness and the C++ tests.
namespace ridgepursuit {

struct Case {
  std::string name;
  Options options;
  Index outputs = 1;
};

inline std::vector<Case> cases() {
  std::vector<Case> all;
  const auto add = [&](const std::string& name) -> Options& {
    return all.emplace_back(Case{name, {}}).options;
  };
  for (const auto& [family, name] : {std::pair{Family::smoother, "smoother"},
                                     {Family::sigmoid, "sigmoid"},
                                     {Family::ridgelet, "ridgelet"}}) {
    for (const auto& [update, rule] : {std::pair{Update::joint, " joint"},
                                       {Update::pure, " pure"},
                                       {Update::relaxed, " relaxed"},
                                       {Update::backfit, " backfit"}}) {
      Options& options = add(std::string(name) + rule);
      options.family = family;
      options.update = update;
    }
    if (family == Family::ridgelet) continue;
    Options& options = add(std::string(name) + " local");
    options.family = family;
    options.update = Update::relaxed;
    options.local.emplace();
  }
  add("huber").loss = LossKind::huber;
  add("quantile").loss = LossKind::quantile;
  add("poisson").loss = LossKind::poisson;
  add("gamma").loss = LossKind::gamma;
  add("two classes").loss = LossKind::log_loss;
  add("three classes").loss = LossKind::log_loss;
  all.back().outputs = 3;
  add("two responses");
  all.back().outputs = 2;
  add("planes").projection_dim = 2;
  add("two inputs a term").max_inputs = 2;
  add("band neighbours").neighbors.emplace();
  all.back().options.n_bags = 2;
  return all;
}

/// Gaussian inputs, uneven weights, and a noisy sum of two ridges in the form that the case's loss takes.
struct Table {
  Table(Index rows, Index inputs, const Case& example) : y(rows, example.outputs) {
    Random random(0);
    const Matrix directions = random.normal(inputs, 2).colwise().normalized();
    x = random.normal(rows, inputs);
    weights = 1 + 0.5 * random.normal(rows, 1).array().tanh();
    const Eigen::ArrayXXd t = product(x, directions);
    const Array signal = (2 * t.col(0)).tanh() + 0.5 * t.col(1).cos() + 0.1 * random.normal(rows, 1).array();
    for (Index k = 0; k < y.cols(); ++k) y.col(k) = 4 + signal + 0.3 * real(k) * t.col(1).sin();
    if (example.options.loss != LossKind::log_loss) return;
    const Array label = (signal > 0.3).cast<double>() + (signal > 1.2).cast<double>();
    for (Index k = 0; k < y.cols(); ++k)
      y.col(k) = y.cols() == 1 ? Array(label.min(1.0)) : Array((label == real(k)).cast<double>());
  }

  Data data() const { return {matrix_view(x), matrix_view(y), view(weights)}; }

  Matrix x, y;
  Vector weights;
};

}  // namespace ridgepursuit
