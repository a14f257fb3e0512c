#include "base/process.hpp"

#include <unistd.h>

#include <fstream>
#include <sstream>
#include <string>

namespace ridgepursuit {
namespace {

/// The fork may precede the loading of this library, so the kernel is asked. See proc_pid_stat(5).
bool has_kernels_fork_flag() {
  constexpr unsigned kForkedWithoutExec = 0x40;
  constexpr int kFieldsFromNameToFlags = 6;
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status, '\0');
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  for (int field = 0; field < kFieldsFromNameToFlags; ++field) fields >> status;
  unsigned flags = 0;
  fields >> flags;
  return (flags & kForkedWithoutExec) != 0;
}

}  // namespace

bool is_forked_child() {
  static const pid_t unforked = has_kernels_fork_flag() ? 0 : getpid();
  return getpid() != unforked;
}

}  // namespace ridgepursuit
