#include "src/audit/builds/audited_function.h"

#include <algorithm>
#include <cmath>

#include "device/host/compiler.h"
#include "src/audit/source/c_tokens.h"
#include "src/audit/source/excerpting.h"
#include "src/audit/source/given_points.h"
#include "support/add_once.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Strings = std::vector<std::string>;

constexpr std::uint64_t longest_run = 4'000'000;  // Instructions; a tenth of a second or so.

std::string translated(const Strings& compiler, UserFunction user, const Strings& stage) {
  return HostCompiler(compiler, {})
      .translate(kernel_for_function(std::make_shared<UserFunction>(std::move(user))), stage);
}

CDeclaration declaration_in(UserFunction user, const Strings& compiler) {
  // A signature with nothing in it yields a caller that the preprocessor does not mind.
  user.signature = std::make_shared<Signature>();
  const auto wanted = std::exchange(user.name, "ulpscope_any");
  return read_declaration(translated(compiler, user, {"-E", "-P"}), wanted);
}

void read_program(AuditedFunction& function, const UserFunction& user) {
  const auto chosen = split(environment_variable("ULPSCOPE_CLANG"));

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
    function.program =
        ir::read_program(translated(chosen.empty() ? Strings{"clang++"} : chosen, user, stage));
  } catch (const Error& error) {
    function.why_no_program = error.what();
  }
}

std::vector<double> constants_in(const std::string& source) {
  constexpr std::size_t most = 256;
  std::vector<double> constants;
  for (const auto& token : c_tokens(source)) {
    const double value =
        token.is_name() || token.is_in_directive ? 0 : std::strtod(token.text.data(), nullptr);
    if (value > 0 && constants.size() < most) {
      add_once(constants, value);
    }
  }
  return constants;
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

ReplayTrace AuditedFunction::replay(WordSpan point, const ReplayRules& liberties) const {
  return replay_case(*program, signature(), point, liberties, longest_run);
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
                                 const Strings& compiler, const Strings& macros) {
  AuditedFunction function;
  function.name = user.name;
  function.file = user.file;
  function.shown_source = user.source;
  for (const auto& [option, values] :
       {std::pair("-I", request.includes), {"-D", request.defines}}) {
    for (const auto& value : values) {
      user.preprocessor.push_back(option + value);
    }
  }
  const auto excerpted = reachable_part(user);
  user.source = user.file.ends_with(".cu") ? excerpted : user.source;

  auto with_macros = user;
  with_macros.preprocessor.insert(with_macros.preprocessor.end(), macros.begin(), macros.end());
  auto declaration = declaration_in(with_macros, compiler);

  std::vector<GivenPoint> given;
  for (const auto& text : request.at) {
    given.push_back({"--at", read_assignments({text})});
  }
  if (request.inputs) {
    std::ranges::move(points_in_file(*request.inputs, declaration), std::back_inserter(given));
  }
  DomainRequest wishes{request.ranges, request.lengths};
  for (const auto& point : given) {
    for (const auto& assignment : point.values) {
      wishes.given.emplace_back(assignment.name, assignment.values.size());
    }
  }

  function.domain = domain_of(declaration, wishes);
  function.domain.constants = constants_in(excerpted);
  for (const auto& point : given) {
    function.points.push_back(words_of(point, function.domain));
  }

  auto signature = std::make_shared<Signature>();
  std::ranges::transform(declaration.parameters, std::back_inserter(signature->parameters),
                         &DeclaredParameter::parameter);
  function.outputs = outputs_of(*signature);
  if (function.outputs.empty()) {
    throw Error(
        "{} returns nothing and writes through no parameter, so there is nothing to compare",
        user.name);
  }
  user.name = declaration.callee;
  user.signature = signature;
  function.for_cpu = std::make_shared<UserFunction>(user);
  user.source = excerpted;
  function.for_gpu = std::make_shared<UserFunction>(user);
  if (request.spec) {
    read_spec(function, *request.spec);
  }
  user = *function.for_cpu;
  user.preprocessor = with_macros.preprocessor;
  read_program(function, user);
  return function;
}

}  // namespace ulpscope
