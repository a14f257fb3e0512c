#include "select/criterion.hpp"

#include <cmath>

namespace ridgepursuit {
namespace {

double charged(const Evidence& evidence, double inflation) {
  return evidence.train_loss * (1 + evidence.leverage * (inflation - 1));
}

}  // namespace

double Criterion::unused(double freedom, double responses) const {
  return std::max(1 - freedom / responses, policy_->least_unused);
}

double Criterion::corrected_loss(const Evidence& evidence) const {
  return charged(evidence, 1 / square(unused(evidence.freedom, evidence.responses)));
}

double Criterion::searched_freedom(double direction_freedom, Index inputs, bool is_first) const {
  return std::max(direction_freedom, policy_->freedom_per_log_inputs * std::log(real(inputs))) +
         (is_first ? 0 : policy_->freedom_per_later_term);
}

double Criterion::blend(double held_loss, Index held_rows, double charged_loss) const {
  const double trust =
      policy_->most_held_trust * real(held_rows) / (real(held_rows) + policy_->half_trust_rows);
  return held_rows > 0 ? std::pow(held_loss, trust) * std::pow(charged_loss, 1 - trust) : charged_loss;
}

double Criterion::score(const Evidence& evidence) const {
  if (evidence.is_callers && evidence.held_rows > 0) return evidence.held_loss;
  const Policy& policy = *policy_;
  const double shown =
      evidence.held_rows > 0 ? evidence.held_loss : policy.least_unheld_share * evidence.constant_loss;
  const double unexplained =
      evidence.constant_loss > 0 ? std::max(shown, corrected_loss(evidence)) / evidence.constant_loss : 0;
  const double noisiness = std::clamp(std::log10(unexplained / policy.exact_share), 0.0, 1.0);
  const double poorness = std::clamp(policy.poor_slope * (unexplained - policy.poor_share), 0.0, 1.0);
  const double power =
      policy.exact_surcharge + policy.noisy_surcharge * noisiness + policy.poor_surcharge * poorness;
  const double share = unused(evidence.freedom, evidence.responses);
  const double surcharge = std::pow(1 + evidence.searched_freedom / (share * evidence.responses), power);
  return blend(evidence.held_loss, evidence.held_rows, charged(evidence, surcharge / square(share)));
}

double Criterion::merit(double score, Index terms) const {
  return score * std::exp(real(terms) * (policy_->term_cost + policy_->term_cost_growth * real(terms)));
}

double Criterion::merit(double score, double error, bool starts_from_model, bool is_callers) const {
  if (starts_from_model) return score + policy_->errors_over_init * error;
  return is_callers ? score : score + policy_->stagewise_errors * error;
}

bool Criterion::prefers_line(double line_score, double pursuit_score, Index terms, Index rows) const {
  return !(pursuit_score < line_score * (terms == 1 ? 1 + policy_->line_margin_rows / real(rows) : 1));
}

double Criterion::surprise(double held_loss, Index held_rows, double corrected_loss) const {
  if (!(corrected_loss > 0 && held_loss > 0)) return 1;
  return std::pow(held_loss / corrected_loss,
                  real(held_rows) / (real(held_rows) + policy_->half_surprise_rows));
}

double Criterion::unchecked_optimism(Index steps, Index inputs, Index rows) const {
  const double used = real(steps * (inputs + policy_->parameters_per_step)) / real(rows);
  return 1 / square(std::max(1 - policy_->parameter_charge * used, policy_->least_uncharged));
}

}  // namespace ridgepursuit
