#include "select/policy.hpp"

#ifdef RIDGEPURSUIT_TUNING
#include <cstdlib>
#include <sstream>

#include "base/require.hpp"
#endif

namespace ridgepursuit {

#ifdef RIDGEPURSUIT_TUNING
namespace {

template <class Number>
void parse(const std::string& text, Number& field) {
  field = static_cast<Number>(std::stod(text));
}

void parse(const std::string& text, std::vector<double>& field) {
  field.clear();
  std::istringstream values(text);
  for (std::string value; std::getline(values, value, ',');) parse(value, field.emplace_back());
}

void set_threshold(Policy& policy, const std::string& name, const std::string& value) {
#define THRESHOLD(field) \
  if (name == #field) return parse(value, policy.field);
#include "thresholds.inc"  // CMake lists the fields of the policy headers here.
#undef THRESHOLD
  require(false, "RIDGEPURSUIT_POLICY names no threshold: " + name);
}

}  // namespace
#endif

Policy Policy::current() {
  Policy policy;
#ifdef RIDGEPURSUIT_TUNING
  const char* const text = std::getenv("RIDGEPURSUIT_POLICY");
  std::istringstream settings(text != nullptr ? text : "");
  for (std::string setting; settings >> setting;)
    set_threshold(policy, setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1));
#endif
  return policy;
}

}  // namespace ridgepursuit
