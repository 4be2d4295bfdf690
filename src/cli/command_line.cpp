#include "src/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "src/reduction/reduction_study.h"
#include "src/targets/environment.h"
#include "src/targets/names.h"
#include "support/error.h"
#include "vectors/generator.h"

namespace ulpscope {
namespace {

/// CLI11 by itself reads "010" as octal and lets "-1" wrap around.
template <class Integer>
Integer whole_number(const std::string& name, const std::string& text, Integer least,
                     Integer most) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < least || value > most) {
    throw Error("{} takes a whole number from {} to {}, not '{}'", name, least, most, text);
  }
  return value;
}

template <class Integer, class Destination>
CLI::Option* add_whole_number(CLI::App& command, const std::string& name, Destination& destination,
                              Integer least, Integer most, const std::string& description) {
  const auto store = [=, &destination](const std::string& text) {
    destination = whole_number(name, text, least, most);
  };
  return command.add_option_function<std::string>(name, store, description)->type_name("N");
}

constexpr auto any_count = std::numeric_limits<std::uint64_t>::max();

template <class Options>
void add_seed_and_threads(CLI::App& command, Options& options) {
  add_whole_number(command, "--seed", options.seed, std::uint64_t{0}, any_count,
                   "Seed of the drawn cases (default 1)");
  add_whole_number(command, "-j,--threads", options.threads, 1U, 1024U,
                   "Threads (default: one a core); results do not depend on it");
}

template <class Options>
void add_generation_options(CLI::App& command, Options& options) {
  add_whole_number(command, "--level", options.level, 1, max_level,
                   "Depth, 1 (default) to 5: each level draws 16 times as many cases");
  add_seed_and_threads(command, options);
}

void add_amount(CLI::App& command, const std::string& name, std::optional<double>& destination,
                const std::string& description) {
  const auto store = [name, &destination](double value) {
    if (!std::isfinite(value) || value < 0) {
      throw Error("{} takes a number of 0 or more", name);
    }
    destination = value;
  };
  command.add_option_function<double>(name, store, description)->type_name("X");
}

void add_targets(CLI::App& command, std::vector<std::string>& targets,
                 const std::string& by_default) {
  command
      .add_option("-t,--target", targets,
                  "PLATFORM[:MODE[+MODE]] or 'PLATFORM:-raw -flags'; repeatable\n(default: " +
                      by_default + ")")
      ->allow_extra_args(false)
      ->type_name("TARGET");
}

void add_json_option(CLI::App& command, Outputs& outputs) {
  command.add_option("--json", outputs.json, "Write the record as JSON; - is standard output")
      ->type_name("FILE");
}

void add_report_options(CLI::App& command, Outputs& outputs) {
  command.add_flag("--detail", outputs.detail, "Show every result, deviation and witness");
  add_json_option(command, outputs);
  command.add_option("--junit", outputs.junit, "Write JUnit XML")->type_name("FILE");
  command.add_option("--csv", outputs.csv, "Write a row for each result")->type_name("FILE");
}

/// `options` stays empty unless one of them is given.
void add_study_options(CLI::App& command, std::optional<StudyRequest>& options) {
  const auto given = [&options]() -> StudyRequest& {
    return options ? *options : options.emplace();
  };
  const auto add_list = [&](const char* name, auto list, const char* description) {
    const auto store = [=](const std::vector<std::string>& names) { given().*list = names; };
    command.add_option_function<std::vector<std::string>>(name, store, description)
        ->delimiter(',')
        ->type_name("NAME,");
  };
  const auto add_count = [&](const std::string& name, auto count, std::uint64_t least,
                             std::uint64_t most, const char* description) {
    const auto store = [=](const std::string& text) {
      given().*count = whole_number(name, text, least, most);
    };
    command.add_option_function<std::string>(name, store, description)->type_name("N");
  };
  add_list("--accumulator", &StudyRequest::accumulators,
           "mma: f32, f16, f64 or i32 (default: all)");
  add_list("--instruction", &StudyRequest::instructions,
           "mma: mma.sync, wgmma or tcgen05; add .satfinite for clamping\nintegers (default: all)");
  add_count("--cases", &StudyRequest::cases, 1, std::uint64_t{1} << 48,
            "mma: dot products for each form (default: 16,384 at level 1)");
  add_count("--size", &StudyRequest::size, 1, 4096,
            "matmul on cublas and the models: rows of the square matrices\n(default 256)");
  add_list("--method", &StudyRequest::methods, "sum, dot: ways of adding (default: all)");
  const auto store_conditions = [=](const std::vector<double>& conditions) {
    if (!std::ranges::all_of(conditions, [](double one) { return one >= 1 && one <= 1e30; })) {
      throw Error("--condition takes numbers from 1 to 1e30");
    }
    given().conditions = conditions;
  };
  command
      .add_option_function<std::vector<double>>("--condition", store_conditions,
                                                "sum, dot: sum |x| / |sum x| (default 1e4)")
      ->delimiter(',')
      ->type_name("X,");
  add_count("--terms", &StudyRequest::terms, 1, most_terms, "sum, dot: length (default 1,048,576)");
  add_count("--repeat", &StudyRequest::repeat, 2, 100000,
            "sum, dot: runs in each of four launch shapes (default 5)");
}

void define_check(CLI::App& command, CheckOptions& options, Outputs& outputs) {
  auto& request = options.request;
  const auto add_list = [&](const char* name, std::vector<std::string>& list,
                            const char* description) {
    command.add_option(name, list, description)->delimiter(',')->type_name("NAME,");
  };
  add_targets(command, request.targets, "the host and the GPU in their main modes");
  add_list("--op", request.ops, "Operations or families (default: all)");
  add_list("--format", request.formats, "Operand formats (default: all that a target has)");
  add_list("--rounding", request.roundings,
           "nearest, zero, up, down (default: all four for basic operations\n"
           "on targets that promise them, else nearest)");
  command
      .add_option("--vectors", request.vectors,
                  "Take the cases from TestFloat, CORE-MATH .wc or tensor-core files")
      ->type_name("FILE");
  command
      .add_option("--baseline", options.baseline,
                  "Repeat the run in this record and report only what changed")
      ->type_name("RECORD");
  add_amount(command, "--max-ulp", request.max_ulp, "Also count any larger ULP error as a finding");
  add_study_options(command, request.study);
  add_generation_options(command, options);
  add_report_options(command, outputs);
  command.footer(catalogue_text() + R"(
Examples:
  ulpscope check
  ulpscope check -t host -t cuda --op exp,log --format f32 --detail
  ulpscope check -t 'gcc:-O3 -march=native -ffast-math' --op basic
  ulpscope check --vectors f32_add.near_even.txt
  ulpscope check --op mma --format tf32 -t sm_80 -t sm_90
  ulpscope check --op sum,dot --repeat 20
  ulpscope check --json before.json; ulpscope check --baseline before.json)");
}

void define_sweep(CLI::App& command, SweepOptions& options, Outputs& outputs) {
  auto& request = options.request;
  const auto add_text = [&](const char* name, auto& destination, const char* type,
                            const char* description) {
    command
        .add_option_function<std::string>(
            name, [&destination](const std::string& text) { destination = text; }, description)
        ->type_name(type);
  };
  command
      .add_option("functions", request.functions,
                  "Such as exp log; 'ulpscope check --help' lists them")
      ->delimiter(',')
      ->type_name("NAME");
  command.add_flag("--all", options.all,
                   "Every function that the target has, but for the slow f32 Bessel functions");
  add_targets(command, request.targets, "cuda if there is a GPU, else host");
  add_text("--format", request.format, "NAME", "Operand format (default f32)");
  add_text("--rounding", request.rounding, "NAME", "nearest (default), zero, up or down");
  add_text("--range", request.range, "LO:HI",
           "Only these values of the first operand, ends included");
  add_amount(command, "--max-ulp", request.max_ulp,
             "Count a larger error as a finding, and show where the tolerance holds");
  add_text("--source", request.source, "FILE", "Your own C, C++ or CUDA source");
  add_text("--function", request.function, "NAME", "The function in it to test");
  add_text("--against", options.against, "NAME", "The function that it is meant to compute");
  add_amount(command, "--seconds", request.seconds,
             "A search's time for each function and target (default 10)");
  add_whole_number(command, "--cases", request.cases, std::uint64_t{1}, any_count,
                   "A search's budget in inputs instead, which makes it repeatable");
  command.add_flag("--resume", options.resume, "Go on from where the same command was stopped");
  add_text("--checkpoint", options.checkpoint, "FILE",
           "Keep the progress here (default: in the cache folder)");
  command.add_flag_callback(
      "--no-filter", [&options] { options.use_filter = false; },
      "Have MPFR judge every input: the same figures, far slower");
  add_seed_and_threads(command, options);
  add_report_options(command, outputs);
  command.footer(
      R"(Up to 2^32 inputs are all tried. Beyond that (f64, or two f32 operands) a guided search gives a
lower bound.

Examples:
  ulpscope sweep exp
  ulpscope sweep sin -t cuda -t cuda:fast-math --range=-3.15:3.15
  ulpscope sweep --source my.cu --function fast_exp --against exp --max-ulp 4
  ulpscope sweep log --format f64 --seconds 30)");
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
  SweepOptions sweep;
  VectorsOptions vectors;
  auto* check_command = app.add_subcommand(
      "check", "Find where each target leaves IEEE 754, and where CPU and GPU disagree");
  auto* sweep_command =
      app.add_subcommand("sweep", "Find a function's worst error over every input");
  auto* vectors_command =
      app.add_subcommand("vectors", "Write test vectors with their correct results");
  define_check(*check_command, check, outputs);
  define_sweep(*sweep_command, sweep, outputs);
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
  if (sweep_command->parsed()) {
    return {sweep, outputs};
  }
  if (vectors_command->parsed()) {
    return {vectors, outputs};
  }
  throw Error("name a command\n{}", app.help());
}

}  // namespace ulpscope
