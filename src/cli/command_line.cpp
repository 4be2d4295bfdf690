#include "src/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "src/targets/environment.h"
#include "src/targets/names.h"
#include "support/error.h"
#include "vectors/generator.h"

namespace ulpscope {
namespace {

/// CLI11 by itself reads "010" as octal and lets "-1" wrap around.
template <class Integer, class Destination>
CLI::Option* add_whole_number(CLI::App& command, const std::string& name, Destination& destination,
                              Integer least, Integer most, const std::string& description) {
  const auto store = [=, &destination](const std::string& text) {
    Integer value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || value < least || value > most) {
      throw Error("{} takes a whole number from {} to {}, not '{}'", name, least, most, text);
    }
    destination = value;
  };
  return command.add_option_function<std::string>(name, store, description)->type_name("N");
}

constexpr auto any_count = std::numeric_limits<std::uint64_t>::max();

template <class Options>
void add_generation_options(CLI::App& command, Options& options) {
  add_whole_number(command, "--level", options.level, 1, max_level,
                   "Depth, 1 (default) to 5: each level draws 16 times as many cases");
  add_whole_number(command, "--seed", options.seed, std::uint64_t{0}, any_count,
                   "Seed of the drawn cases (default 1)");
  add_whole_number(command, "-j,--threads", options.threads, 1U, 1024U,
                   "Threads (default: one a core); results do not depend on it");
}

void add_json_option(CLI::App& command, Outputs& outputs) {
  command.add_option("--json", outputs.json, "Write the record as JSON; - is standard output")
      ->type_name("FILE");
}

void define_check(CLI::App& command, CheckOptions& options, Outputs& outputs) {
  auto& request = options.request;
  const auto add_list = [&](const char* name, std::vector<std::string>& list,
                            const char* description) {
    command.add_option(name, list, description)->delimiter(',')->type_name("NAME,");
  };
  command
      .add_option("-t,--target", request.targets,
                  "PLATFORM[:MODE[+MODE]] or 'PLATFORM:-raw -flags'; repeatable\n"
                  "(default: the host and the GPU in their main modes)")
      ->allow_extra_args(false)
      ->type_name("TARGET");
  add_list("--op", request.ops, "Operations or families (default: all)");
  add_list("--format", request.formats, "Operand formats (default: all that a target has)");
  add_list("--rounding", request.roundings,
           "nearest, zero, up, down (default: all four for basic operations\n"
           "on targets that promise them, else nearest)");
  command
      .add_option("--vectors", request.vectors,
                  "Take the cases from TestFloat or CORE-MATH .wc files")
      ->type_name("FILE");
  command
      .add_option("--baseline", options.baseline,
                  "Repeat the run in this record and report only what changed")
      ->type_name("RECORD");
  command
      .add_option_function<double>(
          "--max-ulp",
          [&request](double limit) {
            if (!std::isfinite(limit) || limit < 0) {
              throw Error("--max-ulp takes a number of 0 or more");
            }
            request.max_ulp = limit;
          },
          "Also count any larger ULP error as a finding")
      ->type_name("X");
  add_generation_options(command, options);
  command.add_flag("--detail", outputs.detail, "Show every result, deviation and witness");
  add_json_option(command, outputs);
  command.add_option("--junit", outputs.junit, "Write JUnit XML")->type_name("FILE");
  command.add_option("--csv", outputs.csv, "Write a row for each result")->type_name("FILE");
  command.footer(catalogue_text() + R"(
Examples:
  ulpscope check
  ulpscope check -t host -t cuda --op exp,log --format f32 --detail
  ulpscope check -t 'gcc:-O3 -march=native -ffast-math' --op basic
  ulpscope check --vectors f32_add.near_even.txt
  ulpscope check --json before.json; ulpscope check --baseline before.json)");
}

void define_vectors(CLI::App& command, VectorsOptions& options, Outputs& outputs) {
  command.add_option("op", options.operation, "The operation; 'ulpscope check --help' lists them")
      ->required();
  command
      .add_option("--format", options.format,
                  "Operand format (default: from the file's name, or f32)")
      ->type_name("NAME");
  command
      .add_option("--rounding", options.rounding,
                  "nearest, zero, up or down (default: from the file's name, or nearest)")
      ->type_name("NAME");
  command.add_option("-o,--output", options.output, "The file to write (default: standard output)")
      ->type_name("FILE");
  command
      .add_option("-t,--target", options.target,
                  "Record this target's results instead of the correct ones")
      ->type_name("TARGET");
  add_whole_number(command, "--count", options.count, std::uint64_t{1}, any_count,
                   "Write at most this many of the level's cases");
  add_generation_options(command, options);
  add_json_option(command, outputs);
  command.footer("Example:\n  ulpscope vectors fma --format f32 --rounding up -o f32_fma.up.txt");
}

}  // namespace

Invocation parse_command_line(int argc, const char* const* argv) {
  CLI::App app(
      "Runs the same arithmetic on CPUs and GPUs, and holds it against correctly rounded results.",
      "ulpscope");
  app.set_version_flag("--version", fmt::format("ulpscope {}", program_version()));
  app.footer(
      "Exit status: 0 nothing beyond what is documented, 1 a finding, 2 could not do the job.");
  app.require_subcommand(0, 1);

  Outputs outputs;
  CheckOptions check;
  VectorsOptions vectors;
  auto* check_command = app.add_subcommand(
      "check", "Find where each target leaves IEEE 754, and where CPU and GPU disagree");
  auto* vectors_command =
      app.add_subcommand("vectors", "Write test vectors with their correct results");
  define_check(*check_command, check, outputs);
  define_vectors(*vectors_command, vectors, outputs);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    return {Information{std::string(version.what()) + "\n"}, {}};
  } catch (const CLI::Success&) {
    return {Information{app.help()}, {}};
  } catch (const CLI::ParseError& error) {
    throw Error("{}; see --help", error.what());
  }
  if (check_command->parsed()) {
    return {check, outputs};
  }
  if (vectors_command->parsed()) {
    return {vectors, outputs};
  }
  throw Error("name a command\n{}", app.help());
}

}  // namespace ulpscope
