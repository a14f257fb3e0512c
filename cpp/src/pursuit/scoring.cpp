#include "pursuit/scoring.hpp"

#include "support/knob.hpp"

namespace ridgepursuit {

Scored score_expansion(Expansion expansion, const Outcome& outcome, Rows rows, Rows held, bool held_only, const Runner& runner) {
  const Loss loss = expansion.loss;
  const auto mean_loss = [&](Rows on) { return on.mean(loss.metric(on.y(), link_values(expansion, on, runner))); };
  const double deviance = outcome.deviance / rows.weights().sum();
  const double train = loss.adapts() ? mean_loss(rows.head(1 << 17)) : deviance * loss.metric_per_deviance();
  const double held_loss = held.size > 0 ? mean_loss(held) : kNaN;

  const double responses = loss.link() == Link::softmax ? 1 : real(rows.y().cols());
  const double unused = std::max(1 - expansion.freedom() / (real(rows.size) * responses), 0.02);
  // The deviance that one degree of freedom fits, over that of one response.
  const double most = loss.kind() == LossKind::log_loss ? 1e6 : 3;
  const double leverage = loss.kind() == LossKind::squared_error ? 1 : std::min(expansion.dispersion * unused * responses / (deviance + 1e-300), most);
  const auto charged = [&](double power) { return train * (1 + leverage * (std::pow(unused, -power) - 1)); };

  // Generalised cross-validation has power 2, but searched directions fit about twice the noise that their
  // linearisation counts. A nearly exact fit has little noise to be misled by.
  const double noisiness = held.size > 0 ? std::clamp(std::log10(held_loss / 2e-3), 0.0, 1.0) : 1;
  double score = charged(KNOB("CH0", 2.5) + (KNOB("CHARGE", 4) - KNOB("CH0", 2.5)) * noisiness);
  if (held.size > 0) {
    const double trust = held_only ? 1 : 0.8 * real(held.size) / (real(held.size) + 100);
    score = std::pow(held_loss, trust) * std::pow(score, 1 - trust);
  }
  const double corrected = charged(2);
  return {std::move(expansion), outcome.last_gain, train, corrected, held_loss, score};
}

}  // namespace ridgepursuit
