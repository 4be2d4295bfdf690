#include "src/commands/audit/builds/function_sources.h"

#include <algorithm>
#include <cmath>

#include "device/host/folder_compiler.h"
#include "src/program/fortran/outline.h"
#include "src/program/fpcore/fpcore.h"
#include "src/program/source/c_tokens.h"
#include "src/program/source/excerpting.h"
#include "src/targets/names.h"
#include "src/targets/user_function.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;
using Recipes = std::vector<TargetRecipe>;

FunctionSource expression_source(const FunctionRequest& request) {
  const Expression expression = parse_expression(*request.expr);
  const Format& format = format_named(request.format.value_or("f32"));
  if (format != f32 && format != f64) {
    throw Error("--expr is evaluated in f32 or f64; 'ulpscope explain' has the other formats");
  }
  const std::string type = format == f32 ? "float " : "double ";
  const auto parameters =
      expression.variables.empty() ? "" : type + join(expression.variables, ", " + type);
  const bool needs_cuda = std::ranges::any_of(expression.nodes, [](const Node& node) {
    return node.operation != nullptr && node.operation->provider == Provider::cuda_library;
  });
  const UserFunction user{
      "expression", needs_cuda ? "expression.cu" : "expression.c",
      fmt::format("#include <math.h>\n#line 1\n{}expression({}) {{ return {}; }}\n", type,
                  parameters, to_c(expression, format))};
  return {*request.expr, "", [=](const Recipes& targets, unsigned threads) {
            auto function = prepare_function(request, user, targets, threads);

            function.shown_source = split(user.source, "\n").back();
            return function;
          }};
}

void apply_conditions(InputDomain& domain, const Benchmark& benchmark) {
  Words example;
  // After the arguments may come the array that takes several results.
  const auto arguments = std::span(domain.inputs).first(benchmark.ranges.size());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    Input& input = domain.inputs[index];
    const auto fitted = [&](double value) {
      return value_of(*input.format, word_of(*input.format, value));
    };
    const auto [low, high] = benchmark.ranges[index];
    if (std::isfinite(low) || std::isfinite(high)) {
      const Interval asked = input.range.value_or(Interval{low, high});
      input.range = {fitted(std::max(low, asked.low)), fitted(std::min(high, asked.high))};
      if (!(input.range->low <= input.range->high)) {
        throw Error("no value of {} meets both :pre and its range", input.name);
      }
    }
    if (!benchmark.example.empty()) {
      example.push_back(word_of(*input.format, benchmark.example[index]));
    }
  }
  if (!example.empty()) {
    example.resize(domain.words);
    domain.examples = {example};
  }
  domain.precondition = [holds = benchmark.precondition,
                         inputs = std::vector(arguments.begin(), arguments.end())](WordSpan point) {
    thread_local std::vector<double> values;
    values.clear();
    for (const Input& input : inputs) {
      values.push_back(value_of(*input.format, point[input.first]));
    }
    // FPCore's arguments are real numbers.
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) &&
           (!holds || holds(values));
  };
}

std::vector<FunctionSource> benchmark_sources(const FunctionRequest& request) {
  const auto text = read_source(*request.file);
  std::vector<Benchmark> benchmarks;
  try {
    benchmarks = read_benchmarks(text);
  } catch (const Error& error) {
    throw Error("{}: {}", *request.file, error.what());
  }
  for (const auto& name : request.functions) {
    if (std::ranges::count(benchmarks, name, &Benchmark::name) == 0) {
      throw Error("{} has no benchmark whose :name is '{}'", *request.file, excerpt(name));
    }
  }
  std::vector<FunctionSource> sources;
  for (const auto& benchmark : benchmarks) {
    if (request.functions.empty() || std::ranges::count(request.functions, benchmark.name) != 0) {
      sources.push_back(
          {benchmark.name, benchmark.name, [=](const Recipes& targets, unsigned threads) {
             if (!benchmark.refusal.empty()) {
               throw Error("{}", benchmark.refusal);
             }
             auto function = prepare_function(
                 request, {benchmark_function, *request.file + ".c", benchmark.source}, targets,
                 threads);

             function.file = *request.file;
             function.shown_source = text;
             function.shape.conditions = [=](InputDomain& domain) {
               apply_conditions(domain, benchmark);
             };
             return function;
           }});
    }
  }
  if (sources.empty()) {
    throw Error("{} holds no (FPCore ...) form", *request.file);
  }
  return sources;
}

/// The functions of the file itself that are marked with `specifier`, or those that are not.
Strings functions_marked(const std::string& source, std::string_view specifier, bool is_marked) {
  const auto tokens = code_tokens(source);
  Strings names;
  for (const auto& definition : definitions_in(tokens)) {
    const auto* const name = &tokens[definition.name];
    if (!definition.is_member && *name != "main" &&
        (std::find(&tokens[definition.first], name, specifier) != name) == is_marked) {
      names.emplace_back(name->text);
    }
  }
  return names;
}

using Others = decltype(FunctionSource::others);

Others other_functions(const std::string& source, const std::string& chosen) {
  const auto kernels = functions_marked(source, "__global__", true);
  const auto tokens = code_tokens(source);
  Others others;
  for (const auto& definition : definitions_in(tokens)) {
    const CToken& token = tokens[definition.name];
    if (const std::string name(token.text); token.is_name() && name != chosen && name != "main") {
      add_once(others, {name, std::ranges::count(kernels, name) != 0});
    }
  }
  return others;
}

/// Without --function, a file's only function that is neither static nor a kernel is the one, or
/// else its only kernel.
Strings function_names(const FunctionRequest& request, const std::string& source) {
  const auto kernels = functions_marked(source, "__global__", true);
  const auto is_kernel = [&](const std::string& name) {
    return std::ranges::count(kernels, unqualified(name)) != 0;
  };
  if (!request.functions.empty()) {
    return request.functions;
  }
  auto names = is_fortran_file(*request.file) ? fortran::Outline(*request.file, source).procedures
                                              : functions_marked(source, "static", false);
  std::erase(names, request.against.value_or(""));
  const auto all = names;
  std::erase_if(names, is_kernel);
  names = names.size() == 1 && !request.against && !request.grid && !request.block ? names : all;
  if (names.size() != 1) {
    throw Error("say with --function which function of {} to audit{}", *request.file,
                names.empty() ? "" : ": " + join(names, ", "));
  }
  return names;
}

}  // namespace

bool is_fpcore_file(const std::string& file) { return lower_case(file).ends_with(".fpcore"); }

std::vector<FunctionSource> sources_for(const FunctionRequest& request) {
  if (request.expr.has_value() == request.file.has_value()) {
    throw Error("give either a source file or --expr, as in 'ulpscope audit my.c --function f'");
  }
  if (request.expr) {
    return {expression_source(request)};
  }
  if (request.format) {
    throw Error("--format is for --expr; the types in {} say what the formats are", *request.file);
  }
  if (is_fpcore_file(*request.file)) {
    return benchmark_sources(request);
  }
  const auto text = read_source(*request.file);
  std::vector<FunctionSource> sources;
  for (const auto& name : function_names(request, text)) {
    sources.push_back({name, name,
                       [=](const Recipes& targets, unsigned threads) {
                         return prepare_function(request, {name, *request.file, text}, targets,
                                                 threads);
                       },
                       request.functions.empty() ? other_functions(text, name) : Others{}});
  }
  return sources;
}

}  // namespace ulpscope::audit
