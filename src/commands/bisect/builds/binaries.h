#pragma once

#include "src/commands/bisect/builds/compiler_command.h"

// Objects, archives and linked programs.#include <set>

namespace ulpscope::bisect {

enum class Binary : std::uint8_t { none, object, archive, linked };

/// By its first bytes. LLVM's bitcode is an object.
Binary kind_of(const std::filesystem::path& file);

/// Puts an object into the store, and returns its digest.
std::string keep_object(std::string_view bytes, const std::filesystem::path& store);
std::filesystem::path stored_object(const std::string& digest, const std::filesystem::path& store);

/// Keeps each member of an archive, thin or not.
Words keep_members(const std::filesystem::path& archive, const std::filesystem::path& store);

/// The linker's build id, which survives copying, installing and stripping. Without one, a digest.
std::string identity_of(const std::filesystem::path& file);

struct Symbols {
  std::set<std::string> defined;  // Without the weak ones.
  std::set<std::string> needed;
};

Symbols symbols_of(const std::filesystem::path& object);

std::string read_binary(const std::filesystem::path& file);

}  // namespace ulpscope::bisect
