#include "select/scoring.hpp"

namespace ridgepursuit {

double blend_losses(double held_loss, Index held_rows, double charged_loss) {
  const double trust = 0.8 * real(held_rows) / (real(held_rows) + 100);
  return held_rows > 0 ? std::pow(held_loss, trust) * std::pow(charged_loss, 1 - trust) : charged_loss;
}

Scored score_expansion(FitState state, const Outcome& outcome, Block rows, Block held, bool held_only,
                       double constant_loss, const Runner& runner) {
  const Loss loss = state.loss;
  const auto mean_loss = [&](Block on) {
    const Matrix eta = link_values(state, on, runner);
    return on.mean(runner,
                   [&](Block part, Index at) { return loss.metric(part.y(), eta.middleRows(at, part.size)); });
  };
  const double deviance = outcome.deviance / rows.weights().sum();
  const double train = loss.adapts() ? mean_loss(rows.head(1 << 17)) : deviance * loss.metric_per_deviance();
  const double held_loss = held.size > 0 ? mean_loss(held) : kNaN;

  const double responses = loss.link() == Link::softmax ? 1 : real(rows.y().cols());
  const double unused = std::max(1 - state.freedom() / (real(rows.size) * responses), 0.02);
  // The deviance that one degree of freedom fits, over that of one response.
  const double most = loss.kind() == LossKind::log_loss ? 1e6 : 3;
  const double leverage =
      loss.kind() == LossKind::squared_error
          ? 1
          : std::min(state.dispersion * unused * responses / (deviance + 1e-300), most);
  const auto charged = [&](double inflation) { return train * (1 + leverage * (inflation - 1)); };
  const double corrected = charged(1 / square(unused));

  // Searched directions fit more noise than their linearisation counts, so their freedom is charged again.
  // A nearly exact fit has little noise to be misled by, and a poor one little else.
  double searched = 0;
  for (const Ridge& ridge : state.ridges) {
    // Picking the best of d single inputs fits about as much noise as 1.5 log d weights do.
    searched += std::max(ridge.direction_freedom, 1.5 * std::log(real(rows.z().cols()))) +
                (&ridge == state.ridges.data() ? 0 : 2);
  }
  const double unexplained =
      constant_loss > 0
          ? std::max(held.size > 0 ? held_loss : 0.02 * constant_loss, corrected) / constant_loss
          : 0;
  const double power = 0.7 + 1.8 * std::clamp(std::log10(unexplained / 2e-3), 0.0, 1.0) +
                       3 * std::clamp(3 * unexplained - 1.5, 0.0, 1.0);
  const double surcharge = std::pow(1 + searched / (unused * real(rows.size) * responses), power);
  const double score = held_only && held.size > 0
                           ? held_loss
                           : blend_losses(held_loss, held.size, charged(surcharge / square(unused)));
  return {std::move(state), outcome.last_gain, train, corrected, held_loss, score};
}

}  // namespace ridgepursuit
