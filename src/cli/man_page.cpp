#include "src/cli/man_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/targets/environment.h"
#include "support/text.h"

namespace ulpscope {
namespace {

struct Variable {
  std::string_view name;
  std::string_view meaning;
};

constexpr std::array variables{
    Variable{"CXX", "The compiler of the platform host (default: c++)."},
    Variable{"NO_COLOR", "If it is set, reports have no colour even on a terminal."},
    Variable{"ULPSCOPE_CLANG", "The clang from which audit takes exact values and source lines."},
    Variable{"ULPSCOPE_NVCC", "The nvcc with which audit compiles kernels, or none for NVRTC."},
    Variable{"ULPSCOPE_MOUNTS", "With 0, bisect does without mount namespaces."},
    Variable{"ULPSCOPE_CACHE_DIR",
             "Where compiled modules are kept (default: ulpscope in $XDG_CACHE_HOME or ~/.cache). "
             "It also holds the checkpoints of sweeps that named none, and any record that could "
             "not be written elsewhere."},
    Variable{
        "ULPSCOPE_TIMEOUT",
        "Seconds that host, OpenCL or modelled code may take over one batch of cases (default: "
        "60). A CUDA kernel may take 20 times as long, except in devices and audit."},
    Variable{"ULPSCOPE_SHORT_LAUNCHES",
             "If 1, every GPU gets the short launches that a display's watchdog needs."},
    Variable{"ULPSCOPE_NVRTC, ULPSCOPE_CUPTI, ULPSCOPE_CUBLAS, ULPSCOPE_CUBLASLT, ULPSCOPE_OPENCL, "
             "ULPSCOPE_MPI",
             "Paths of libnvrtc.so, libcupti.so, libcublas.so, libcublasLt.so, libOpenCL.so and "
             "libmpi.so, if "
             "they are not where the loader looks."},
    Variable{"TMPDIR", "Where code is compiled and run (default: /tmp)."},
};

/// With ASCII's own hyphens and quotes, so that an example can be pasted into a shell.
std::string escaped(std::string_view text) {
  constexpr std::string_view special = "\\-'`\"^~";
  constexpr std::array escapes{"\\e", "\\-", "\\(aq", "\\(ga", "\\(dq", "\\(ha", "\\(ti"};
  std::string roff = text.starts_with('.') ? "\\&" : "";
  for (const char byte : text) {
    const auto found = special.find(byte);
    roff += found == special.npos ? std::string(1, byte) : escapes.at(found);
  }
  return roff;
}

std::string prose(std::string_view text) { return escaped(join(split(text), " ")) + "\n"; }
std::string bold(std::string_view text) { return "\\fB" + escaped(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + escaped(text) + "\\fR"; }

std::string entry(const std::string& head, std::string_view meaning) {
  return ".TP\n" + head + "\n" + prose(meaning);
}

std::string head_of(const Option& option) {
  const std::string more =
      option.takes_many() && option.value_name.find(' ') == std::string::npos ? "..." : "";
  if (option.is_positional()) {
    return italic(option.names) + more;
  }
  auto names = split(option.names, ",");
  std::ranges::transform(names, names.begin(), bold);
  if (option.takes == Option::Takes::attached) {
    return join(names, ", ") + "[=" + italic(option.value_name) + "]";
  }
  return join(names, ", ") + (option.needs_value() ? " " + italic(option.value_name) + more : "");
}

std::string usage_of(const std::string& path, const Command& command) {
  auto roff = bold(path);
  for (const Option& option : command.options.all()) {
    if (option.is_positional()) {
      roff += option.required ? " " + head_of(option) : " [" + head_of(option) + "]";
    }
  }
  roff += " [" + italic("options") + "]\n";
  for (const Command& subcommand : command.subcommands) {
    roff += ".br\n" + usage_of(path + " " + subcommand.name, subcommand);
  }
  return roff;
}

/// Indented lines are examples or tables, and keep their layout. The others are prose.
std::string footer_of(const Command& command) {
  std::string roff;
  bool was_laid_out = false;
  for (const auto& line : split(command.footer, "\n")) {
    const bool is_laid_out = line.starts_with(' ');
    if (is_laid_out != was_laid_out) {
      roff += is_laid_out ? ".nf\n" : ".fi\n";
    }
    if (!is_laid_out && (roff.empty() || was_laid_out || line.ends_with(':'))) {
      roff += ".PP\n";
    }
    roff += escaped(line) + "\n";
    was_laid_out = is_laid_out;
  }
  return roff + (was_laid_out ? ".fi\n" : "");
}

std::string sections_of(const std::string& path, const Command& command) {
  auto roff = ".SS " + escaped(path) + "\n" + prose(command.summary);
  for (const Option& option : command.options.all()) {
    roff += entry(head_of(option), option.description);
  }
  roff += footer_of(command);
  for (const Command& subcommand : command.subcommands) {
    roff += sections_of(path + " " + subcommand.name, subcommand);
  }
  return roff;
}

}  // namespace

std::string man_page_of(const Command& program) {
  std::vector<std::string> usages;
  std::string sections;
  for (const Command& command : program.subcommands) {
    usages.push_back(usage_of(program.name + " " + command.name, command));
    sections += sections_of(program.name + " " + command.name, command);
  }
  std::string environment;
  for (const auto& [name, meaning] : variables) {
    environment += entry(bold(name), meaning);
  }
  return fmt::format(
      R"(.TH ULPSCOPE 1 {} "ulpscope {}" "User Commands"
.nh
.ad l
.SH NAME
ulpscope \- floating-point conformance and reproducibility checker
.SH SYNOPSIS
{}.SH DESCRIPTION
{}{}.SH OPTIONS
.TP
\fB\-h\fR, \fB\-\-help\fR
Show the commands, or after a command its options.
.TP
\fB\-\-version\fR
Show the version.
.TP
\fB\-\-man\-page\fR
Write this page, in roff.
.SH COMMANDS
{}.SH ENVIRONMENT
{}.SH SEE ALSO
The manual begins at
.I share/doc/ulpscope/README.md
under the prefix where the program is installed.
The examples are beside it.
)",
      ULPSCOPE_RELEASE_DATE, program_version(), join(usages, ".br\n"), prose(program.summary),
      footer_of(program), sections, environment);
}

}  // namespace ulpscope
