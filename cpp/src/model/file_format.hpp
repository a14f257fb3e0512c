#pragma once

#include <string>
#include <string_view>

#include "model/ensemble.hpp"

namespace ridgepursuit {

constexpr std::uint64_t kFormatVersion = 2;
constexpr std::size_t kHeaderBytes = 24;

/// The format's version. Throws unless the header is that of a readable model of `size` bytes in all.
std::uint64_t checked_version(std::string_view header, std::uint64_t size);

/// Adds the header and the checksum to a payload.
std::string frame_payload(std::string_view payload, std::uint64_t version = kFormatVersion);

/// Throws unless prediction can safely rely on every size and value.
void check_model(const Ensemble& data);

}  // namespace ridgepursuit
