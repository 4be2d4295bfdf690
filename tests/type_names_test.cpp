#include <map>

#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

/// The types that a source defines outside any class or unnamed namespace, as clang-format lays
/// them out.
Names types_defined_in(const std::string& source) {
  Names types;
  Words namespaces;
  for (const auto& line : split(source, "\n")) {
    const auto words = split(line.starts_with("enum class ") ? line.substr(5) : line);
    if (line.starts_with("namespace ") && line.ends_with('{')) {
      namespaces.push_back(words[1]);
    } else if (line.starts_with("}  // namespace") && !namespaces.empty()) {
      namespaces.pop_back();
    } else if (words.size() > 2 && line.front() != ' ' &&
               (words[0] == "struct" || words[0] == "class") && !namespaces.empty() &&
               std::ranges::count(namespaces, "{") == 0) {
      types.insert(join(namespaces, "::") + "::" + words[1]);
    }
  }
  return types;
}

TEST(TypeNames, AreFoundOnlyWhereTheyHaveLinkage) {
  EXPECT_EQ(types_defined_in("namespace a {\nstruct Ahead;\nenum class Kind : int {\n};\n"
                             "namespace {\nclass Own {\n};\n}  // namespace\nstruct Box {\n"),
            (Names{"a::Box", "a::Kind"}));
}

// Two types of one name link without complaint, and then share each other's destructors.
TEST(TypeNames, NoTwoFilesDefineTheSame) {
  std::map<std::string, std::string> defined_in;
  for (const char* folder :
       {"arrays", "device", "include", "library", "reference", "src", "support", "vectors"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const auto& path = entry.path();
      const bool is_source = path.extension() == ".h" || path.extension() == ".cpp";
      for (const auto& type : is_source ? types_defined_in(read_file(path)) : Names{}) {
        EXPECT_EQ(defined_in.emplace(type, path).first->second, path.string()) << type;
      }
    }
  }
  EXPECT_GT(defined_in.size(), 100);
}

}  // namespace
}  // namespace ulpscope::test
