#include "src/commands/audit/builds/audited_function.h"

#include <algorithm>

#include "device/host/compiler.h"
#include "device/kernel_source.h"
#include "src/commands/audit/builds/declarations.h"
#include "src/program/routine/scalar_program.h"
#include "src/program/source/c_tokens.h"
#include "src/program/source/excerpting.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;

constexpr std::uint64_t longest_run = 4'000'000;  // Instructions; a tenth of a second or so.

std::string translated(const Strings& compiler, UserFunction user, const Strings& stage) {
  return HostCompiler(compiler, {})
      .translate(kernel_for_function(std::make_shared<UserFunction>(std::move(user))), stage);
}

/// With --spec the user points at one value, so what was never seen to be written is no output.
Signature signature_of(const CDeclaration& declaration, bool has_spec) {
  Signature signature;
  for (const auto& declared : declaration.parameters) {
    auto& parameter = signature.parameters.emplace_back(declared.parameter);
    parameter.is_output = parameter.is_output && (parameter.is_seen_written || !has_spec);
  }
  return signature;
}

/// A GPU runs each input in a thread of its own, and all threads share the globals.
void keep_globals_from_gpus(AuditedFunction& function, const std::vector<TargetRecipe>& targets) {
  const auto& parameters = function.signature().parameters;
  const auto global = std::ranges::find_if(parameters, [](const Parameter& one) {
    return one.passing == Parameter::Passing::global && one.is_input;
  });
  for (const auto& target : targets) {
    if (global != parameters.end() && !target.is_cpu()) {
      function.obstacles.emplace(
          target.spec.text,
          fmt::format("the global {} is {}, and on a GPU all inputs would share it; {}",
                      global->name, global->is_seen_written ? "written" : "an input",
                      global->is_seen_written
                          ? "pass it as a parameter"
                          : "give it its value in the source, or pass it as a parameter"));
    }
  }
}

void read_spec(AuditedFunction& function, const std::string& text) {
  function.spec = parse_expression(text);
  for (const auto& name : function.spec->variables) {
    const auto input = std::ranges::find(function.domain.inputs, name, &Input::name);
    if (input == function.domain.inputs.end() || input->is_array) {
      throw Error("--spec: '{}' is not a scalar input of {}", name, function.name);
    }
  }
  if (function.outputs.size() != 1) {
    throw Error("--spec states one value, and {} gives {}", function.name, function.outputs.size());
  }
}

}  // namespace

std::vector<std::string> reference_compiler() {
  const auto chosen = split(environment_variable("ULPSCOPE_CLANG"));
  return chosen.empty() ? Strings{"clang++"} : chosen;
}

bool has_reference_compiler() { return !find_program(reference_compiler().front()).empty(); }

void read_program(AuditedFunction& function, const UserFunction& user) {
  // Without the strict model clang folds and fuses even at -O0.
  Strings stage{"-S",
                "-emit-llvm",
                "-O0",
                "-ffp-model=strict",
                "-gline-tables-only",
                "-w",
                "-fno-discard-value-names",
                "-fdebug-compilation-dir=.",
                "-fno-stack-protector",
                "-DULPSCOPE_FOR_REFERENCE"};
  if (!is_c_file(user.file)) {
    stage.emplace_back("-std=gnu++20");
  }
  try {
    function.program = ir::read_program(translated(reference_compiler(), user, stage));
  } catch (const Error& error) {
    function.why_no_program = error.what();
  }
  try {
    if (!has_reference_compiler()) {
      function.program = routine::program_from_ptx(user);
    }
  } catch (const Error& error) {
    function.why_no_program += fmt::format(", and NVRTC cannot stand in for it: {}", error.what());
  }
}

ReplayTrace AuditedFunction::replay(WordSpan point, const ReplayRules& rules) const {
  return replay_case(*program, signature(), point, rules, longest_run);
}

ExactResult AuditedFunction::exact(WordSpan point) const {
  if (!spec) {
    return exact_value(*program, signature(), point, longest_run);
  }
  std::vector<Real> values;
  for (const auto& variable : spec->variables) {
    const auto input = std::ranges::find(domain.inputs, variable, &Input::name);
    values.push_back(decode(*input->format, point[input->first]));
  }
  return exact_value(*spec, values, *outputs.front().format);
}

AuditedFunction prepare_function(const FunctionRequest& request, UserFunction user,
                                 const std::vector<TargetRecipe>& targets, unsigned threads) {
  AuditedFunction function;
  function.name = user.name;
  function.file = user.file;
  function.shown_source = user.source;
  user.preprocessor = preprocessor_options(request);
  const auto excerpted = reachable_part(user);
  user.source = is_cuda_file(user.file) ? excerpted : user.source;
  function.for_cpu = std::make_shared<UserFunction>(user);

  auto declarations = read_declarations(user, targets, threads);
  auto& shape = function.shape;
  shape = {std::move(declarations.first), {request.ranges}};
  function.first_target = declarations.first_target;
  function.why_not_on_cpu = std::move(declarations.why_not_on_cpu);
  function.obstacles = std::move(declarations.obstacles);
  user.source = excerpted;
  function.for_gpu = std::make_shared<UserFunction>(user);
  add_numbers(excerpted, shape.constants);

  for (const auto& text : request.at) {
    function.given.push_back({"--at", read_assignments({text})});
  }
  if (request.inputs) {
    std::ranges::move(points_in_file(*request.inputs, shape.declaration),
                      std::back_inserter(function.given));
  }
  for (const auto& point : function.given) {
    for (const auto& assignment : point.values) {
      auto& longest = shape.request.given[assignment.name];
      longest = std::max(longest, assignment.values.size());
    }
  }
  apply_options(shape.declaration, request.lengths, shape.request);
  return function;
}

void complete_function(AuditedFunction& function, const FunctionRequest& request,
                       const std::vector<TargetRecipe>& targets) {
  const auto signature = std::make_shared<Signature>(
      signature_of(function.shape.declaration, request.spec.has_value()));
  function.outputs = outputs_of(*signature);
  const auto written = std::ranges::find_if(function.outputs, &Output::is_seen_written);
  function.main_output = written == function.outputs.end() ? 0 : written - function.outputs.begin();
  if (const auto& opaque = function.shape.declaration.opaque_globals;
      function.outputs.empty() && !opaque.empty()) {
    throw Error(
        "{} returns nothing, and the variable {} cannot be compared; audit a function "
        "that calls it and returns the numbers",
        function.for_cpu->name, opaque.front().name);
  }
  if (function.outputs.empty()) {
    throw Error("{} returns nothing and writes nothing, so there is nothing to compare",
                function.for_cpu->name);
  }
  for (auto* const version : {&function.for_cpu, &function.for_gpu}) {
    auto user = **version;
    user.name = function.shape.declaration.callee;
    user.signature = signature;
    *version = std::make_shared<UserFunction>(std::move(user));
  }
  keep_globals_from_gpus(function, targets);
  if (request.spec) {
    read_spec(function, *request.spec);
  }
  auto user = *function.for_cpu;
  std::ranges::copy(targets.front().macros(), std::back_inserter(user.preprocessor));
  read_program(function, user);
}

}  // namespace ulpscope::audit
