#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

// A fuzz target hands bytes to a parser. It may return or throw `Error`; any other exception, a
// sanitizer's report, a hang or a huge allocation is a defect.
namespace ulpscope::fuzz {

using Target = void (*)(std::string_view bytes);

std::map<std::string, Target>& targets();

/// A target's source defines one of these, under the name of its folder in fuzz/corpus.
struct Registration {
  Registration(const std::string& name, Target target) { targets()[name] = target; }
};

void run(Target target, std::string_view bytes);

/// For parsers that take a path. The file lasts until the next call with that name.
std::filesystem::path as_file(const std::string& name, std::string_view bytes);

/// Reports a defect unless the property `holds`.
void require(bool holds, const char* property);

}  // namespace ulpscope::fuzz
