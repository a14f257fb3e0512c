#include "select/stop_rule.hpp"

namespace ridgepursuit {

StopReason StopRule::limit(Index terms, Index rows, double train_loss, Index spare) const {
  if (!goal_.has_varying_inputs) return StopReason::constant_inputs;
  if (has_target() && !(train_loss > goal_.target_loss)) return StopReason::target_loss;
  if (terms >= most_terms() + spare) return has_given_size() ? StopReason::n_terms : StopReason::max_terms;
  if (rows < policy_->least_rows_to_grow) return StopReason::too_few_rows;
  return train_loss > goal_.negligible_loss ? StopReason::running : StopReason::exact_fit;
}

Index StopRule::joint_patience(double best_score, Index best_terms, Index rows) const {
  if (best_score < policy_->nearly_exact_score && rows < policy_->small_fit_rows)
    return policy_->exact_patience;
  return policy_->patience + (rows > policy_->few_patience_rows ? 0 : 1) +
         best_terms / policy_->terms_per_patience;
}

Index StopRule::stagewise_patience(bool starts_from_model, bool backfits) const {
  return starts_from_model || backfits ? policy_->short_patience : policy_->stagewise_patience;
}

bool StopRule::wants_more(double train_loss, double score, double previous_score) const {
  if (has_given_size()) return false;
  return has_target() ? train_loss > goal_.target_loss : score < policy_->improving_share * previous_score;
}

}  // namespace ridgepursuit
