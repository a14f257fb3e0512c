#include "select/stop_rule.hpp"

namespace ridgepursuit {

StopReason StopRule::limit(Index terms, Index rows, double train_loss, Index spare) const {
  if (!goal_.has_varying_inputs) return StopReason::constant_inputs;
  if (has_target() && !(train_loss > goal_.target_loss)) return StopReason::target_loss;
  if (terms >= most_terms() + spare) return has_given_size() ? StopReason::n_terms : StopReason::max_terms;
  if (rows < kLeastRowsToGrow) return StopReason::too_few_rows;
  return train_loss > goal_.negligible_loss ? StopReason::running : StopReason::exact_fit;
}

Index StopRule::joint_patience(bool is_nearly_exact) const {
  return is_nearly_exact ? policy_->exact_patience : policy_->patience;
}

Index StopRule::stagewise_patience(bool starts_from_model, bool backfits) const {
  return starts_from_model || backfits ? policy_->short_patience : policy_->stagewise_patience;
}

bool StopRule::wants_more(double train_loss, double ratio) const {
  if (has_given_size()) return false;
  return has_target() ? train_loss > goal_.target_loss : ratio < policy_->improving_share;
}

}  // namespace ridgepursuit
