#include "src/arrays/storage.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "support/context.h"
#include "support/error.h"
#include "support/hash.h"

namespace ulpscope {
namespace {

/// zlib passes on unchanged what is not gzip.
SharedStorage unpacked(const FileDescriptor& file) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzdopen(::dup(file.number()), "rb"),
                                                          gzclose);
  const auto copy = Storage::temporary();
  std::vector<char> block(mebibyte);
  std::uint64_t size = 0;
  for (int count = 0; (count = gzread(stream.get(), block.data(), mebibyte)) > 0; size += count) {
    copy->write(size, count, block.data());
    throw_if_interrupted();
  }
  throw_if_interrupted();
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status != Z_OK) {
    throw Error("is truncated or damaged, after {} bytes", size);
  }
  return copy;
}

template <class Word>
void swap_bytes(std::size_t count, std::byte* values, Word (*swap)(Word)) {
  for (std::size_t index = 0; index < count; ++index) {
    Word word;
    std::memcpy(&word, values + index * sizeof word, sizeof word);
    word = swap(word);
    std::memcpy(values + index * sizeof word, &word, sizeof word);
  }
}

/// That of its UTF-8 spelling.
std::uint64_t hash_of_element(std::string_view bytes, const Packing& packing) {
  if (!packing.is_utf32) {
    return string_hash(bytes);
  }
  std::string text;
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    std::uint32_t code = 0;
    std::memcpy(&code, bytes.data(), sizeof code);
    append_utf8(text, packing.big_endian ? __builtin_bswap32(code) : code);
  }
  return string_hash(text);
}

}  // namespace

SharedStorage Storage::open(const std::filesystem::path& path) {
  FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) {
    throw_if_interrupted();  // Opening a pipe waits for its writer.
    throw Error("cannot read: {}", system_message());
  }
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
    throw Error("is neither a file nor a pipe");
  }
  if (S_ISFIFO(status.st_mode) || path.extension() == ".gz") {
    return unpacked(file);
  }
  return std::make_shared<Storage>(std::move(file), path.string());
}

std::shared_ptr<Storage> Storage::temporary() {
  const TemporaryDirectory folder;  // The file outlives its name.
  const auto path = folder.path() / "values";
  FileDescriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.is_open()) {
    throw Error("cannot create {}: {}; set TMPDIR to a writable folder", path.string(),
                system_message());
  }
  return std::make_shared<Storage>(std::move(file), path.string());
}

std::uint64_t Storage::size() const {
  return static_cast<std::uint64_t>(::lseek(file_.number(), 0, SEEK_END));
}

std::string Storage::path() const {
  return std::filesystem::exists(name_) ? name_ : fmt::format("/proc/self/fd/{}", file_.number());
}

void Storage::read(std::uint64_t offset, std::size_t count, void* into) const {
  for (std::size_t done = 0; done < count;) {
    const auto got = ::pread(file_.number(), static_cast<char*>(into) + done, count - done,
                             static_cast<off_t>(offset + done));
    if (got == 0 || (got < 0 && errno != EINTR)) {
      throw Error("{}: cannot read byte {}: {}", name_, offset + done,
                  got == 0 ? "the file is truncated" : system_message());
    }
    done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
}

std::string Storage::bytes(std::uint64_t offset, std::size_t count) const {
  const auto end = size();
  std::string text(std::min<std::uint64_t>(count, end - std::min(offset, end)), '\0');
  read(offset, text.size(), text.data());
  return text;
}

void Storage::write(std::uint64_t offset, std::size_t count, const void* from) {
  for (std::size_t done = 0; done < count;) {
    const auto put = ::pwrite(file_.number(), static_cast<const char*>(from) + done, count - done,
                              static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) {
      throw Error("cannot write {}: {}; set TMPDIR to a folder with more room", name_,
                  system_message());
    }
    done += static_cast<std::size_t>(std::max<ssize_t>(put, 0));
  }
}

void normalise(const Format& format, bool big_endian, std::size_t count, std::byte* values) {
  const auto size = format.storage_bytes();
  if (big_endian && size == 4) {
    swap_bytes<std::uint32_t>(count, values,
                              [](std::uint32_t word) { return __builtin_bswap32(word); });
  } else if (big_endian && size == 8) {
    swap_bytes<std::uint64_t>(count, values,
                              [](std::uint64_t word) { return __builtin_bswap64(word); });
  } else if (big_endian) {
    for (std::size_t index = 0; index < count; ++index) {
      std::reverse(values + index * size, values + (index + 1) * size);
    }
  }
  // What lies above the format's width, as in a long double, is whatever was in memory.
  for (std::size_t index = 0; format.width < 8 * static_cast<int>(size) && index < count; ++index) {
    Bits bits = 0;
    std::memcpy(&bits, values + index * size, size);
    bits &= low_bits(format.width);
    std::memcpy(values + index * size, &bits, size);
  }
}

Reader packed_reader(const Region& region, const Packing& packing) {
  const auto size = packing.format->storage_bytes();
  if (packing.record_bytes == packing.bytes && !packing.is_string) {
    const PlainReader plain{region, size};
    if (!packing.big_endian && std::cmp_equal(packing.format->width, 8 * size)) {
      return plain;
    }
    return [=](std::uint64_t first, std::size_t count, std::byte* into) {
      plain(first, count, into);
      normalise(*packing.format, packing.big_endian, count, into);
    };
  }
  return [=](std::uint64_t first, std::size_t count, std::byte* into) {
    const std::uint64_t parts = packing.is_complex ? 2 : 1;
    const std::uint64_t batch = 1 + mebibyte / std::max<std::size_t>(packing.record_bytes, 1);
    const std::uint64_t end = first + count;
    std::string records;
    for (auto position = first; position < end;) {
      const auto start = position / parts;
      const auto stop = std::min(start + batch, (end + parts - 1) / parts);
      records.resize((stop - start) * packing.record_bytes);
      region.storage->read(region.offset + start * packing.record_bytes, records.size(),
                           records.data());
      for (; position < std::min(end, stop * parts); ++position) {
        const char* element =
            records.data() + (position / parts - start) * packing.record_bytes + packing.offset;
        const auto hash =
            packing.is_string ? hash_of_element({element, packing.bytes}, packing) : 0;
        std::memcpy(
            into + (position - first) * size,
            packing.is_string ? static_cast<const void*>(&hash) : element + position % parts * size,
            size);
      }
    }
    normalise(*packing.format, packing.big_endian && !packing.is_string, count, into);
  };
}

Array packed_array(std::string name, Shape shape, const Packing& packing,
                   std::function<Region()> open) {
  return {.name = std::move(name),
          .format = packing.format,
          .shape = std::move(shape),
          .is_complex = packing.is_complex,
          .holds_strings = packing.is_string,
          .open = [packing, open = std::move(open)] { return packed_reader(open(), packing); }};
}

void append_utf8(std::string& text, std::uint32_t code) {
  int following = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  text += static_cast<char>(std::array{0U, 0xc0U, 0xe0U, 0xf0U}[following] | code >> 6 * following);
  while (following-- > 0) {
    text += static_cast<char>(0x80 | (code >> 6 * following & 0x3f));
  }
}

std::uint64_t string_hash(std::string_view bytes) {
  return hash64(bytes.substr(0, bytes.find_last_not_of('\0') + 1));
}

}  // namespace ulpscope
