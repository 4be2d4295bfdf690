#pragma once

#include "src/commands/bisect/builds/compiler_command.h"

// What passes between a search and the stand-ins of the compilers, through files.
namespace ulpscope::bisect {

/// How a target changes the commands of one of the build's compilers.
struct CompilerChoice {
  Words program{};  // Empty to keep the project's own.
  bool keeps_same_family = false;
  Words gcc_flags{};  // The flags to add, if the compiler is of that family.
  Words clang_flags{};
};

struct StandInOrders {
  std::vector<CompilerChoice> by_language{};
  Words writable{};         // The folders in which a compiler may write.
  std::string store{};      // Objects are kept here under their digests.
  std::string log{};        // The folder for a file about each step.
  std::string same_math{};  // The folder of that mode's files, if the target has the mode.
};

/// One source made into one object.
struct Compilation {
  Words program;
  Words flags;  // The project's own, and then the target's.
  Words added;  // The target's.
  std::string source;
  std::string language;
  std::string output;  // Empty where the command went on to link.
  std::string object;  // Its digest.
};

/// A word of a link's command line. An object or an archive is known by its contents.
struct LinkWord {
  std::string text;
  std::string file{};  // The object's or archive's absolute path.
  Words objects{};     // Digests.
  bool is_archive = false;
};

struct Linking {
  Words program;
  std::vector<LinkWord> words;
  Words added;
  std::string output;
  std::string identity;  // As `identity_of` gives it.
};

struct Step {
  std::string folder;
  std::optional<Compilation> compilation{};
  std::optional<Linking> linking{};
};

std::string as_stored(const StandInOrders& orders);
std::string as_stored(const Step& step);
StandInOrders read_orders(const std::filesystem::path& file);

/// In the order in which they ended.
std::vector<Step> read_steps(const std::filesystem::path& log);

/// With the compiler's name, and up to the name of the output.
Words command_of(const Compilation& compilation, const char* stage = "-c");

}  // namespace ulpscope::bisect
