#include "src/commands/audit/patches/rewriting.h"

#include <algorithm>
#include <cmath>
#include <regex>

#include "device/host/folder_compiler.h"
#include "device/kernel_source.h"
#include "device/signature.h"
#include "src/commands/audit/patches/lines.h"
#include "src/commands/audit/patches/sums.h"
#include "src/program/fortran/outline.h"
#include "src/program/source/c_tokens.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

/// std::regex needs stack for each character.
constexpr std::size_t longest_statement = 4000;

/// A source in three parts. The middle one has the lines of one statement.
struct Cut {
  std::string before;
  std::string statement;
  std::string after;
};

Cut cut_at(const std::string& source, std::size_t line, bool is_fortran) {
  const auto lines = lines_with_breaks(source);
  const auto goes_on = [&](std::size_t index) {
    const std::string_view whole = lines[index];
    const auto code = trim(whole.substr(0, whole.find(is_fortran ? "!" : "//")));
    if (is_fortran || code.empty()) {
      return code.ends_with('&');
    }
    return !code.starts_with('#') && !code.ends_with("*/") && !code.starts_with("for") &&
           std::string_view(";{}").find(code.back()) == std::string_view::npos;
  };
  std::size_t first = line - 1;
  std::size_t last = line - 1;
  for (; first > 0 && first < lines.size() && goes_on(first - 1); --first) {
  }
  for (; last + 1 < lines.size() && goes_on(last); ++last) {
  }
  Cut cut;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    (index < first ? cut.before : (index <= last ? cut.statement : cut.after)) += lines[index];
  }
  return cut;
}

std::string with_math_header(const std::string& source, const std::string& file) {
  const bool has_it = is_cuda_file(file) || source.find("<math.h>") != source.npos ||
                      (source.find("<cmath>") != source.npos);
  return (has_it ? "" : (is_c_file(file) ? "#include <math.h>\n" : "#include <cmath>\n")) + source;
}

std::string math_prefix(const std::string& file, const std::string& source) {
  return is_c_file(file) || is_cuda_file(file) || source.find("<math.h>") != source.npos ? ""
                                                                                         : "std::";
}

/// What a cast or an assignment there may convert, the innermost first.
std::vector<std::string_view> converted_parts(const std::string& statement) {
  static const std::regex integer_type(R"(u?int\w*|unsigned|long|short|char|size_t)");
  const auto tokens = code_tokens(statement);
  const auto span = [&](std::size_t first, std::size_t last) {
    return std::string_view(tokens[first].text.data(),
                            tokens[last].text.data() + tokens[last].text.size());
  };
  std::vector<std::string_view> parts;
  for (std::size_t index = tokens.size(); index-- > 0;) {
    if (tokens[index] == "=" || tokens[index] == "return") {
      const auto end = std::find(tokens.begin() + std::ptrdiff_t(index), tokens.end(), ";");
      if (end != tokens.end() && end - tokens.begin() > std::ptrdiff_t(index) + 1) {
        parts.push_back(span(index + 1, end - tokens.begin() - 1));
      }
    } else if (index + 2 < tokens.size() &&
               std::regex_match(std::string(tokens[index].text), integer_type) &&
               !tokens[index + 1].is_name()) {
      const std::size_t first = index + (tokens[index + 1] == "(" ? 1 : 2);
      std::size_t last = tokens[first] == "(" ? closing_bracket(tokens, first) : first;
      while (last + 2 < tokens.size() && (tokens[last + 1] == "(" || tokens[last + 1] == "[" ||
                                          tokens[last + 1] == "." || tokens[last + 1] == "->")) {
        last = tokens[last + 1] == "(" || tokens[last + 1] == "["
                   ? closing_bracket(tokens, last + 1)
                   : last + 2;
      }
      if (last < tokens.size()) {
        parts.push_back(span(first, last));
      }
    }
  }
  return parts;
}

/// `integer` is such as "u16".
std::vector<Proposal> clamps(const Cut& cut, const std::string& file, const std::string& integer) {
  const int width = std::stoi(integer.substr(1));
  const bool is_signed = integer[0] != 'u';
  const double beyond = std::ldexp(1, width - (is_signed ? 1 : 0));
  const double low = is_signed ? -beyond : 0;
  const double high = std::floor(std::nextafter(beyond, 0));
  std::vector<Proposal> all;
  for (const std::string_view part : converted_parts(cut.statement)) {
    auto statement = cut.statement;
    const bool has_parentheses =
        part.starts_with('(') && cut.statement[part.data() - cut.statement.data() - 1] != ' ';
    statement.replace(
        part.data() - cut.statement.data(), part.size(),
        fmt::format(
            fmt::runtime(has_parentheses ? "({0}fmin({0}fmax((double)({1}), {2:.1f}), {3:.1f}))"
                                         : "{0}fmin({0}fmax((double)({1}), {2:.1f}), {3:.1f})"),
            math_prefix(file, cut.before), part, low, high));
    all.push_back(
        {with_math_header(cut.before + statement + cut.after, file),
         fmt::format("clamps the value before converting it to an integer; a NaN becomes {:.0f}",
                     low)});
  }
  return all;
}

std::ptrdiff_t count_of(const std::string& word, const std::string& text) {
  return std::ranges::count(split(lower_case(text), " \t\r\n()[]{},;:=+-*/&<>!"), lower_case(word));
}

/// Whether the statement is the only one in the loop that has the variable, and runs once in each
/// turn. Otherwise ordering it would leave a race, or break OpenMP's rules.
bool is_only_use(const std::string& variable, const Cut& cut, const std::string& file) {
  const std::string source = cut.before + cut.statement + cut.after;
  const bool is_fortran = is_fortran_file(file);
  const auto line = static_cast<std::uint32_t>(std::ranges::count(cut.before, '\n') + 1);
  const auto lines = lines_with_breaks(source);
  const auto regions =
      is_fortran ? fortran::Outline(file, source).openmp_regions : openmp_regions(source);
  return std::ranges::any_of(regions, [&](const OpenMpRegion& region) {
    std::string loop;
    std::string above;
    for (auto index = region.first_line - 1;
         index < std::min<std::size_t>(region.last_line, lines.size()); ++index) {
      loop += lower_case(lines[index]).find("omp ") == std::string::npos ? lines[index] : "";
      above = index + 1 == line ? loop : above;
    }
    return region.combines &&
           count_of(is_fortran ? "do" : "for", above) + count_of("while", above) == 1 &&
           count_of(variable, loop) == count_of(variable, cut.statement);
  });
}

std::vector<Proposal> orderings(const Cut& cut, const std::string& file) {
  static const std::regex reduction(R"(reduction\s*\(([^:)]*):([^)]*)\))", std::regex::icase);
  static const std::regex of_lanes(R"([ \t]*(#\s*pragma\s+omp|!\$omp)\s+simd[^\n]*\n)",
                                   std::regex::icase);
  const bool is_fortran = is_fortran_file(file);
  auto lines = lines_with_breaks(cut.before);
  std::smatch clause;
  const auto directive = std::find_if(lines.rbegin(), lines.rend(), [&](const std::string& line) {
    return line.size() < longest_statement && std::regex_search(line, clause, reduction);
  });
  if (directive == lines.rend() || count_of("ordered", *directive) != 0) {
    return {};
  }
  if (std::regex_match(*directive, of_lanes)) {
    directive->clear();
    return {{join(lines, "") + cut.statement + cut.after,
             "adds the terms one after another, and not in vector lanes"}};
  }
  auto others = split(clause.str(2), ", \t");
  const auto own = std::ranges::find_if(
      others, [&](const auto& one) { return count_of(one, cut.statement) != 0; });
  if (own == others.end() || !is_only_use(*own, cut, file)) {
    return {};
  }
  others.erase(own);
  *directive = fmt::format(
      "{}{}ordered{}", clause.prefix().str(),
      others.empty() ? "" : fmt::format("reduction({}: {}) ", clause.str(1), join(others, ", ")),
      clause.suffix().str());
  auto ordered = cut.statement;
  if (is_fortran) {
    ordered = "!$omp ordered\n" + ordered + "!$omp end ordered\n";
  } else if (const auto tokens = code_tokens(cut.statement);
             tokens.size() > 2 && tokens[0] == "for") {
    const CToken& end = tokens[std::min(closing_bracket(tokens, 1), tokens.size() - 1)];
    ordered.insert(end.text.data() + 1 - cut.statement.data(), "\n#pragma omp ordered\n   ");
  } else {
    ordered.insert(0, "#pragma omp ordered\n");
  }
  return {{join(lines, "") + ordered + cut.after,
           "adds the terms in the loop's order with any number of threads, which then wait for "
           "each other at the sum"}};
}

}  // namespace

std::vector<Proposal> proposals_for(const CauseExplanation& cause, const std::string& file,
                                    const std::string& source, const std::string& format) {
  const bool is_fortran = is_fortran_file(file);
  const Cut cut = cut_at(source, cause.place->line, is_fortran);
  if (cut.statement.size() > longest_statement) {
    return {};
  }
  if (cause.integer && !is_fortran) {
    auto all = clamps(cut, file, *cause.integer);
    // CUDA's compiler converts to a narrow integer by way of one with 32 bits.
    static const std::regex narrow(R"(\b(?:(char|u?int8_t)|short|u?int16_t)\b)");
    if (std::smatch found;
        cause.integer->ends_with("32") && std::regex_search(cut.statement, found, narrow)) {
      std::ranges::move(
          clamps(cut, file, cause.integer->substr(0, 1) + (found[1].matched ? "8" : "16")),
          std::back_inserter(all));
    }
    return all;
  }
  if (is_of_openmp(cause)) {
    return orderings(cut, file);
  }
  std::vector<Proposal> all;
  if (is_fortran && (cause.kind == "contraction" || cause.kind == "reassociation")) {
    all = {{cut.before + with_parentheses(cut.statement, cause.kind == "reassociation") + cut.after,
            "adds parentheses, which a Fortran compiler must respect", true}};
  } else if (cause.kind == "contraction") {
    const auto name =
        math_prefix(file, source) + (is_c_file(file) && format == "f32" ? "fmaf" : "fma");
    if (const auto fused = with_fused_products(cut.statement, name); fused != cut.statement) {
      all = {{with_math_header(cut.before + fused + cut.after, file),
              "fuses the products on every target, which is slow on a CPU target without FMA",
              true}};
    }
  }
  std::erase_if(all, [&](const Proposal& one) { return one.source == source; });
  return all;
}

bool is_of_openmp(const CauseExplanation& cause) { return cause.description.starts_with("OpenMP"); }

}  // namespace ulpscope::audit
