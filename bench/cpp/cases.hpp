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
  /// Whether the rows are raw: two categories, a skewed column with missing cells, and numbers.
  bool is_raw = false;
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
  add("raw rows");
  all.back().is_raw = true;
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
    if (example.is_raw) make_raw(random);
    if (example.options.loss != LossKind::log_loss) return;
    const Array label = (signal > 0.3).cast<double>() + (signal > 1.2).cast<double>();
    for (Index k = 0; k < y.cols(); ++k)
      y.col(k) = y.cols() == 1 ? Array(label.min(1.0)) : Array((label == real(k)).cast<double>());
  }

  /// Appends a category of few levels, one of many, and a skewed column with missing cells, each with an
  /// effect.
  void make_raw(Random& random) {
    const Index first = x.cols();
    x.conservativeResize(Eigen::NoChange, first + 3);
    for (Index j = 0; j < x.cols(); ++j) columns.push_back({"c" + std::to_string(j)});
    for (const auto& [j, levels] : {std::pair<Index, Index>{first, 5}, {first + 1, x.rows() / 8}}) {
      columns[j].kind = ColumnKind::category;
      for (Index level = 0; level < levels; ++level) columns[j].levels.push_back(std::to_string(level));
      for (Index i = 0; i < x.rows(); ++i) {
        x(i, j) = real(random.below(levels));
        y(i, 0) += 0.5 * std::sin(x(i, j));
      }
    }
    for (Index i = 0; i < x.rows(); ++i) {
      const double hidden = random.normal();
      x(i, first + 2) = i % 20 == 0 ? kNaN : std::exp(2 * hidden);
      y(i, 0) += 0.5 * hidden;
    }
  }

  Data data() const { return head(x.rows()); }
  Data head(Index rows) const {
    return {matrix_view(x.topRows(rows)),
            matrix_view(y.topRows(rows)),
            view(weights.head(rows)),
            {},
            {},
            {},
            columns};
  }

  Matrix x, y;
  Vector weights;
  std::vector<Column> columns;
};

}  // namespace ridgepursuit
