#pragma once

namespace ridgepursuit {

/// Whether this process was forked from another and has not run a new program since.
bool is_forked_child();

}  // namespace ridgepursuit
