#include "device/host/loaded_code.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "support/add_once.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/inputs.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

template <class Header>
Header header_at(std::string_view file, std::size_t offset) {
  Header header{};
  file.copy(reinterpret_cast<char*>(&header), sizeof header, std::min(offset, file.size()));
  return header;
}

/// Such as "libm", without its version.
std::string stem_of(const fs::path& library) {
  const auto name = library.filename().string();
  return name.substr(0, name.find_first_of(".-"));
}

/// Whether every program of this compiler loads it, and it is no math library from elsewhere.
bool is_usual(const fs::path& library, const std::vector<std::string>& all) {
  const auto stem = stem_of(library);
  if (stem == "libm" || stem == "libmvec") {
    return std::ranges::any_of(all, [&](const fs::path& other) {
      return stem_of(other) == "libc" && other.parent_path() == library.parent_path();
    });
  }
  const auto usual =
      split("ld libc libdl librt libpthread libstdc++ libc++ libc++abi libgcc_s libunwind");
  return std::ranges::count(usual, stem) != 0;
}

}  // namespace

std::string digest_of_sections(std::string_view file) {
  const auto header = header_at<Elf64_Ehdr>(file, 0);
  std::string digests;
  for (std::size_t index = 0; file.starts_with(ELFMAG "\2\1") && index < header.e_shnum; ++index) {
    const auto section = header_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
    if ((section.sh_flags & SHF_ALLOC) != 0 && section.sh_type != SHT_NOTE &&
        section.sh_type != SHT_NOBITS && section.sh_offset <= file.size()) {
      digests += fingerprint(file.substr(section.sh_offset, section.sh_size));
    }
  }
  return fingerprint(digests.empty() ? file : digests);
}

std::vector<std::string> files_mapped(std::string_view maps) {
  std::vector<std::string> files;
  for (const auto& line : split(maps, "\n")) {
    const auto name = line.find('/');
    const bool is_code = line.find("xp ") < name;
    if (name != std::string::npos && is_code && !line.substr(name).starts_with("/memfd:")) {
      add_once(files, line.substr(name));
    }
  }
  std::ranges::sort(files);
  return files;
}

LoadedCode::LoadedCode(std::string_view account) {
  add_libraries(account);
  auto facts = split(account.substr(0, account.find("\n\n")), "\n");
  const auto settings = join(facts, " ");
  for (const auto& library : shared_libraries) {
    if (!is_usual(library, shared_libraries) &&
        settings.find(stem_of(library)) == std::string::npos) {
      facts.push_back(library);
    }
  }
  for (std::size_t index = 0; index < facts.size(); ++index) {
    c_library += (index == 1 ? " with " : "") + std::string(index > 1 ? ", " : "") + facts[index];
  }
}

bool LoadedCode::add_libraries(std::string_view account) {
  const auto known = shared_libraries.size();
  const auto maps = account.substr(std::min(account.find("\n\n"), account.size()));
  for (const auto& library : files_mapped(maps)) {
    note_input(library);
    add_once(shared_libraries, library);
  }
  return shared_libraries.size() > known;
}

bool LoadedCode::has_unusual_library() const {
  return !std::ranges::all_of(shared_libraries, [&](const std::string& library) {
    return is_usual(library, shared_libraries);
  });
}

std::string LoadedCode::digest(std::string_view executable) const {
  std::vector<std::string> digests;
  for (const auto& library : shared_libraries) {
    // Under a runner such as a container's, the name may mean nothing here.
    digests.push_back(
        ::access(library.c_str(), R_OK) == 0
            ? digest_of_sections(read_file(library, std::numeric_limits<std::size_t>::max()))
            : library);
  }
  std::ranges::sort(digests);
  return fingerprint(digest_of_sections(executable) + join(digests, " "));
}

}  // namespace ulpscope
