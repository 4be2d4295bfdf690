#include "src/commands/bisect/builds/stand_in.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "device/same_math.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/builds/same_math_files.h"
#include "src/commands/bisect/builds/tree.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void exchange_ptx(const Words& command, const fs::path& folder) {
  for (const fs::path word : command) {
    if (word.extension() == ".ptx") {
      const auto text = read_file(word);
      const auto line = std::min(text.find("\n.target "), text.size());
      const auto kept = folder / split(text.substr(line, 40) + " . any", " ,\n").at(1);
      fs::exists(kept) ? write_file(word, read_file(kept)) : write_file(kept, text);
    }
  }
  become(command);
}

class StandIn {
 public:
  StandIn(const std::string& compiler, StandInOrders orders)
      : orders_(std::move(orders)), program_{compiler} {
    const auto& choice = orders_.by_language.at(static_cast<int>(language_of_compiler(compiler)));
    if (!choice.program.empty() &&
        !(choice.keeps_same_family && toolchain_of(compiler) == toolchain_of(choice.program[0]))) {
      program_ = choice.program;
    }
    added_ = toolchain_of(program_[0]) == Toolchain::clang ? choice.clang_flags : choice.gcc_flags;
  }

  bool run(const Words& words) const {
    using Job = CompilerCommand::Job;
    const auto command = read_command(words, is_nvcc());
    if (command.job == Job::other ||
        (command.job == Job::compile && command.sources.size() > 1 && !command.output.empty())) {
      const bool is_question = command.sources.empty() && std::ranges::count(words, "-") == 0;
      become(compiling(changed(changed(program_, {words}), {is_question ? Words{} : added_})));
    }
    if (command.job == Job::link) {
      return link(command);
    }
    return std::ranges::all_of(command.sources, [&](const Source& source) {
      const auto usual = fs::path(source.file).filename().replace_extension(".o").string();
      const auto output = command.output.empty() ? usual : command.output;
      return !compile(command, source, output, output).empty();
    });
  }

 private:
  bool is_nvcc() const { return language_of_compiler(program_[0]) == Language::cuda; }

  bool has_same_math(const Words& line) const {
    return !orders_.same_math.empty() && same_math::is_among(line);
  }

  Words compiling(const Words& line) const {
    return has_same_math(line) ? compiling_with_same_math(line, orders_.same_math) : line;
  }

  void require_writable(const fs::path& output) const {
    const auto path = fs::weakly_canonical(fs::absolute(output));
    if (std::ranges::none_of(orders_.writable,
                             [&](const auto& folder) { return is_within(path, folder); })) {
      throw Error("the build would write {}, outside the copy; give its folder with --copy",
                  path.string());
    }
  }

  void log(const Step& step) const {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    write_file(fs::path(orders_.log) / fmt::format("{:020}-{}.json", now, ::getpid()),
               as_stored(step));
  }

  /// Returns the object's digest, or nothing if the compiler failed.
  std::string compile(const CompilerCommand& command, const Source& source, const std::string& file,
                      const std::string& output) const {
    require_writable(file);
    Compilation compilation{program_,
                            changed(command.compile_flags, {added_}),
                            added_,
                            source.file,
                            source.language,
                            output,
                            ""};
    if (!Process(changed(compiling(command_of(compilation)), {{file}}), {}).wait().empty()) {
      return "";
    }
    compilation.object = keep_object(read_binary(file), orders_.store);
    log({fs::current_path(), compilation});
    return compilation.object;
  }

  /// The archive that the linker would take for -lNAME from the folders that -L names.
  static fs::path archive_for(const std::string& name, const Words& words) {
    const bool is_static = std::ranges::any_of(words, [](const std::string& word) {
      return word == "-static" || word.ends_with("-Bstatic");
    });
    for (std::size_t index = 0; index + 1 < words.size(); ++index) {
      if (!words[index].starts_with("-L")) {
        continue;
      }
      const fs::path folder = words[index] == "-L" ? words[index + 1] : words[index].substr(2);
      if (!is_static && fs::exists(folder / ("lib" + name + ".so"))) {
        return {};
      }
      auto file = folder / (name.starts_with(':') ? name.substr(1) : "lib" + name + ".a");
      if (fs::exists(file)) {
        return file;
      }
    }
    return {};
  }

  LinkWord link_word(const std::string& text, const Words& all) const {
    const auto named = text.starts_with("-l") ? archive_for(text.substr(2), all) : fs::path(text);
    const auto kind = kind_of(named);
    if (kind != Binary::object && kind != Binary::archive) {
      return {text};
    }
    const auto file = fs::canonical(named);
    if (std::ranges::none_of(orders_.writable,
                             [&](const auto& folder) { return is_within(file, folder); })) {
      return {text};
    }
    return {text, file,
            kind == Binary::archive ? keep_members(named, orders_.store)
                                    : Words{keep_object(read_binary(file), orders_.store)},
            kind == Binary::archive};
  }

  /// With the archives that stand among the linker's own options as words of their own.
  static Words with_archives_apart(const Words& words) {
    Words apart;
    for (std::size_t index = 0; index < words.size(); ++index) {
      const auto& word = words[index];
      const auto parts = word.starts_with("-Wl,") ? split(word.substr(4), ",") : Words{};
      const auto is_input = [](const std::string& part) {
        return part.starts_with("-l") || kind_of(part) == Binary::archive;
      };
      if (word == "-l" && index + 1 < words.size()) {
        apart.push_back(word + words[++index]);
      } else if (std::ranges::any_of(parts, is_input)) {
        for (const auto& part : parts) {
          apart.push_back(is_input(part) ? part : "-Wl," + part);
        }
      } else {
        apart.push_back(word);
      }
    }
    return apart;
  }

  bool link(const CompilerCommand& command) const {
    const auto output = command.output.empty() ? "a.out" : command.output;
    require_writable(output);
    auto words = changed(with_archives_apart(command.link_words), {added_});
    if (std::ranges::count(words, "-r") == 0) {
      words.emplace_back(is_nvcc() ? "-Xlinker=--build-id" : "-Wl,--build-id");
    }
    const TemporaryDirectory scratch;
    Linking linking{program_, {}, added_, output, ""};
    Words line = program_;
    auto source = command.sources.begin();
    for (const auto& word : words) {
      if (source == command.sources.end() || word != source->file) {
        linking.words.push_back(link_word(word, words));
        line.push_back(word);
        continue;
      }
      const auto object = compile(command, *source++, scratch.path() / "part.o", "");
      if (object.empty()) {
        return false;
      }
      line.push_back(stored_object(object, orders_.store));
      linking.words.push_back({word, line.back(), {object}});
    }
    line = has_same_math(line) ? linking_with_same_math(line, orders_.same_math) : line;
    if (!Process(changed(line, {{"-o", output}}), {}).wait().empty()) {
      return false;
    }
    if (kind_of(output) == Binary::object) {
      keep_object(read_binary(output), orders_.store);
    }
    if (fs::is_regular_file(output)) {
      linking.identity = identity_of(output);
      log({fs::current_path(), std::nullopt, linking});
    }
    return true;
  }

  StandInOrders orders_;
  Words program_;
  Words added_;
};

}  // namespace

int stand_in(const Words& command) {
  ::unsetenv("_ULPSCOPE_STAND_IN");  // The compiler itself must run this time.
  const fs::path orders = environment_variable("_ULPSCOPE_ORDERS");
  if (fs::is_directory(orders)) {
    exchange_ptx(command, orders);
  }
  return StandIn(command.front(), read_orders(orders)).run({command.begin() + 1, command.end()})
             ? 0
             : 1;
}

}  // namespace ulpscope::bisect
