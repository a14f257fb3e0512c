#pragma once

#include <string>
#include <string_view>

#include "model/ensemble.hpp"

namespace ridgepursuit {

constexpr std::uint64_t kFormatVersion = 1;
constexpr std::size_t kHeaderBytes = 24;

/// Throws unless the header is that of a readable model of `size` bytes in all.
void require_declared_size(std::string_view header, std::uint64_t size);

/// Adds the header and the checksum to a payload.
std::string frame_payload(std::string_view payload);

/// Throws unless prediction can safely rely on every size and value.
void check_model(const Ensemble& data);

}  // namespace ridgepursuit
