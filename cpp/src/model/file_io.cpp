#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>
#include <system_error>

#include "model/file_format.hpp"

namespace ridgepursuit {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
using FileStatus = struct stat;

[[noreturn]] void fail(int code, const std::string& what) {
  throw std::system_error(code, std::generic_category(), what);
}

void succeed(bool ok, const std::string& what) {
  if (!ok) fail(errno != 0 ? errno : EIO, what);
}

void require_regular(const FileStatus& status, const std::string& path) {
  if (!S_ISREG(status.st_mode)) fail(S_ISDIR(status.st_mode) ? EISDIR : EINVAL, path + " is no regular file");
}

/// The status of the file that a save would replace, if there is one. Throws if it must stay.
std::optional<FileStatus> replaceable_file(const std::string& path) {
  FileStatus status{};
  if (stat(path.c_str(), &status) != 0) {
    succeed(errno == ENOENT, path);
    return std::nullopt;
  }
  require_regular(status, path);
  // A rename ignores the file's permissions, and so does access() for root.
  if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || access(path.c_str(), W_OK) != 0)
    fail(EACCES, path + " is read-only");
  return status;
}

/// Where a chain of symbolic links ends, whether or not a file is there. The chain must not be a loop.
fs::path link_target(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

}  // namespace

void Model::save(const std::string& path) const {
  const std::string bytes = to_bytes();
  const std::optional<FileStatus> old = replaceable_file(path);
  const fs::path target = link_target(path);
  const fs::path draft = target.parent_path() / (".ridgepursuit-" + std::to_string(std::random_device()()));
  const File file(std::fopen(draft.c_str(), "wbx"), std::fclose);
  succeed(file != nullptr, path);
  try {
    const int descriptor = fileno(file.get());
    if (old) {
      succeed(fchown(descriptor, old->st_uid, old->st_gid) == 0, path + " cannot keep its owner and group");
      succeed(fchmod(descriptor, old->st_mode & ~S_IFMT) == 0, path);
    }
    succeed(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                std::fflush(file.get()) == 0 && fsync(descriptor) == 0,
            path);
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

Model Model::load(const std::string& path) {
  // Opening a FIFO would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  succeed(descriptor >= 0, path);
  const File file(fdopen(descriptor, "rb"), std::fclose);
  // The size is that of the open file, which a save in the meantime leaves whole.
  FileStatus status{};
  succeed(file != nullptr && fstat(descriptor, &status) == 0, path);
  require_regular(status, path);
  const auto size = static_cast<std::size_t>(status.st_size);
  // The header comes first, so that a large file of another kind is never read.
  std::string bytes(kHeaderBytes, '\0');
  bytes.resize(std::fread(bytes.data(), 1, kHeaderBytes, file.get()));
  checked_version(bytes, size);
  bytes.resize(size);
  succeed(std::fread(&bytes[kHeaderBytes], 1, size - kHeaderBytes, file.get()) == size - kHeaderBytes, path);
  return from_bytes(bytes);
}

}  // namespace ridgepursuit
