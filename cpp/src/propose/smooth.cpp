#include "ridgepursuit/smooth.hpp"

#include "propose/smoother.hpp"

#include "base/require.hpp"

namespace ridgepursuit {
namespace {

Smoother<1> checked_smoother(const SmoothInput& input, const Runner& runner) {
  require(input.x.size > 0, "x is empty");
  require(input.y.size == input.x.size, "x and y differ in length");
  require(!input.span || (*input.span > 0 && *input.span <= 1), "span must be in (0, 1]");
  require_weights(input.weights, input.x.size);

  const auto checked = [&](InputVector x, InputVector y, InputVector weights) {
    require_finite(x, "x");
    require_finite(y, "y");
    return Smoother<1>(x, {y}, weights, 0, runner);
  };
  if (input.weights.data == nullptr) return checked(input.x, input.y, {});
  Matrix kept(input.x.size, 3);
  Index n = 0;
  for (Index i = 0; i < input.x.size; ++i) {
    if (input.weights[i] > 0) kept.row(n++) << input.x[i], input.y[i], input.weights[i];
  }
  kept.col(2).head(n) /= kept.col(2).head(n).maxCoeff();
  return checked(view(kept.col(0).head(n)), view(kept.col(1).head(n)), view(kept.col(2).head(n)));
}

}  // namespace

double smooth(const SmoothInput& input, InputVector at, OutputVector out, const Execution& execution) {
  require(out.size == at.size, "the output needs one entry per point");
  const Runner runner(execution);
  const Smoother<1> smoother = checked_smoother(input, runner);
  const double span = input.span ? *input.span : smoother.best_span();
  const Index k = window_size(span, smoother.size());
  if (at.data == input.x.data && at.stride == input.x.stride && at.size == input.x.size &&
      at.size == smoother.size()) {
    smoother.evaluate(k, [&](Index i, const LocalLine<1>& line) { out[smoother.row(i)] = line.value[0]; });
  } else {
    require_finite(at, "x_new");
    const KeyedRows points = sort_keys(at, runner);
    smoother.evaluate(k, points.get(), at.size,
                      [&](Index i, const LocalLine<1>& line) { out[points[i].row] = line.value[0]; });
  }
  return span;
}

double leave_one_out_error(const SmoothInput& input, const Execution& execution) {
  const Runner runner(execution);
  const Smoother<1> smoother = checked_smoother(input, runner);
  double total_weight = 0;
  for (Index i = 0; i < smoother.size(); ++i) total_weight += smoother.weight(i);
  const double span = input.span ? *input.span : smoother.best_span();
  return smoother.leave_one_out(window_size(span, smoother.size())) / total_weight;
}

}  // namespace ridgepursuit
