#include "src/commands/bisect/builds/binaries.h"

#include <ar.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>

#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

namespace ulpscope::bisect {

namespace {

namespace fs = std::filesystem;

class ElfFile {
 public:
  explicit ElfFile(const fs::path& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(file_.number(), ELF_C_READ, nullptr));
  }

  Elf* get() const { return elf_.get(); }

 private:
  FileDescriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
};

}  // namespace

std::string read_binary(const fs::path& file) { return read_file(file, 16384 * mebibyte); }

Binary kind_of(const fs::path& file) {
  std::error_code ignored;
  std::array<char, EI_NIDENT + 1> start{};
  if (!fs::is_regular_file(file, ignored) ||
      ::read(FileDescriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC)).number(), start.data(),
             start.size()) < 0) {
    return Binary::none;
  }
  const std::string_view bytes(start.data(), start.size());
  if (bytes.starts_with(ELFMAG)) {
    return bytes.back() == ET_REL ? Binary::object : Binary::linked;
  }
  if (bytes.starts_with(ARMAG) || bytes.starts_with("!<thin>\n")) {
    return Binary::archive;
  }
  return bytes.starts_with("BC\xc0\xde") ? Binary::object : Binary::none;
}

fs::path stored_object(const std::string& digest, const fs::path& store) {
  return store / (digest + ".o");
}

std::string keep_object(std::string_view bytes, const fs::path& store) {
  auto digest = fingerprint(bytes);
  if (!fs::exists(stored_object(digest, store))) {
    write_file(stored_object(digest, store), bytes);
  }
  return digest;
}

// libelf does not read thin archives, which Meson makes.
Words keep_members(const fs::path& archive, const fs::path& store) {
  const auto bytes = read_binary(archive);
  const bool is_thin = !bytes.starts_with(ARMAG);
  Words digests;
  std::string_view long_names;
  for (std::size_t at = SARMAG; at + sizeof(ar_hdr) <= bytes.size(); at += at % 2) {
    ar_hdr header{};
    std::memcpy(&header, &bytes[at], sizeof header);
    at += sizeof header;
    const std::string name(trim({header.ar_name, sizeof header.ar_name}));
    auto data = std::string_view(bytes).substr(at, std::strtoull(header.ar_size, nullptr, 10));
    if (name == "//") {
      long_names = data;
    } else if (name != "/" && name != "/SYM64/" && is_thin) {
      const auto rest = long_names.substr(std::strtoull(name.c_str() + 1, nullptr, 10));
      const auto member = archive.parent_path() / rest.substr(0, rest.find("/\n"));
      digests.push_back(keep_object(read_binary(member), store));
      data = {};
    } else if (name != "/" && name != "/SYM64/") {
      digests.push_back(keep_object(data, store));
    }
    at += data.size();
  }
  return digests;
}

Symbols symbols_of(const fs::path& object) {
  const ElfFile elf(object);
  Symbols symbols;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    GElf_Sym symbol{};
    for (int index = 0; header.sh_type == SHT_SYMTAB &&
                        gelf_getsym(elf_getdata(section, nullptr), index, &symbol) != nullptr;
         ++index) {
      const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL && name != nullptr) {
        (symbol.st_shndx == SHN_UNDEF ? symbols.needed : symbols.defined).insert(name);
      }
    }
  }
  return symbols;
}

std::string identity_of(const fs::path& file) {
  if (kind_of(file) == Binary::linked) {
    const ElfFile elf(file);
    const void* id = nullptr;
    if (const auto length = dwelf_elf_gnu_build_id(elf.get(), &id); length > 0) {
      return fingerprint({static_cast<const char*>(id), static_cast<std::size_t>(length)});
    }
  }
  return fingerprint(read_binary(file));
}

}  // namespace ulpscope::bisect
