#include "device/ptx/library_calls.h"

#include <algorithm>

#include "device/same_math.h"
#include "support/text.h"

namespace ulpscope::ptx {
namespace {

/// The functions of cuda_fp16.h and cuda_bf16.h that are not one instruction, without their "h" or
/// "h2".
const std::map<std::string, std::string>& functions_of_halves() {
  static const std::map<std::string, std::string> all{
      {"exp", "call.exp"},   {"exp2", "call.exp2"},   {"exp10", "call.exp10"}, {"log", "call.log"},
      {"log2", "call.log2"}, {"log10", "call.log10"}, {"sin", "call.sin"},     {"cos", "call.cos"},
      {"tanh", "call.tanh"}, {"rsqrt", "call.rsqrt"}, {"sqrt", "call.sqrt"},   {"rcp", "call.rcp"},
      {"div", "call.div"}};
  return all;
}

class LibraryCall {
 public:
  LibraryCall(OperandReader& reader, const std::vector<Symbol>& actuals)
      : build_(reader.build), actuals_(actuals) {}

  bool of_halves(const std::string& symbol) {
    std::string name = source_name(symbol);
    name.erase(0, name.starts_with("__") ? 2 : 0);
    const bool is_pair = name.starts_with("h2");
    const auto found = name.starts_with('h')
                           ? functions_of_halves().find(name.substr(is_pair ? 2 : 1))
                           : functions_of_halves().end();
    const bool is_half = symbol.find("__half") != symbol.npos;
    if (found == functions_of_halves().end() ||
        (!is_half && symbol.find("__nv_bfloat16") == symbol.npos)) {
      return false;
    }
    const Type type{16, false, is_half ? &f16 : &bf16, is_pair};
    put(0, type, build_.compute(found->second, type, operands(type)));
    return true;
  }

  /// Only the overloads for float and double. All other names lead to those.
  bool of_same_math(const std::string& symbol) {
    constexpr std::string_view prefix = "ulpscope::same::";
    const auto name = source_name(symbol);
    const auto types = symbol.substr(symbol.rfind('E') + 1);
    if (!name.starts_with(prefix) || !same_math::covers(name.substr(prefix.size())) ||
        (types != "f" && types != "ff" && types != "d" && types != "dd")) {
      return false;
    }
    const Type type = *find_type(types[0] == 'f' ? "f32" : "f64");
    put(0, type,
        build_.compute({.op = "call." + name.substr(prefix.size()),
                        .type = type,
                        .in = operands(type),
                        .is_same_math = true}));
    return true;
  }

  bool of_library(const std::string& symbol, const Function& function,
                  const LoweringOptions& options) {
    const auto bytes = [](const Declaration& one) { return type_named(one.type).width / 8; };
    const Type type = *find_type(bytes(function.parameters[0]) == 4 ? "f32" : "f64");
    const auto count = function.parameters.size();
    const bool is_intrinsic = symbol.starts_with("__");
    const bool has_suffix = type.width == 32 && symbol.ends_with('f');
    const auto stem = symbol.substr(0, symbol.size() - (has_suffix ? 1 : 0));
    const auto call = [&](const std::string& name, std::vector<Register> in) {
      return build_.compute("call." + name, type, std::move(in));
    };
    const auto put_through = [&](std::size_t position, Register value) {
      build_.append({.op = "store", .type = {type.width}, .in = {get(position, word64), value}});
    };
    if ((stem == "sincos" || stem == "__sincos" || stem == "sincospi") && count == 3) {
      const std::string suffix = stem == "sincospi" ? "pi" : "";
      put_through(1, call(is_intrinsic ? "__sinf" : "sin" + suffix, {get(0, type)}));
      put_through(2, call(is_intrinsic ? "__cosf" : "cos" + suffix, {get(0, type)}));
    } else if (stem == "modf" && count == 2) {
      put_through(2, call("trunc", {get(1, type)}));
      put(0, type, call("modf", {get(1, type)}));
    } else if ((stem == "powi" || stem == "ldexp" || stem == "scalbn") && count == 2) {
      const Register power =
          build_.compute({.op = "cvt", .type = type, .from = {32, true}, .in = {get(2, word32)}});
      put(0, type, call(stem == "powi" ? "pow" : "ldexp", {get(1, type), power}));
    } else if (const auto name = is_intrinsic ? symbol : stem;
               function.results.size() == 1 && (has_suffix || type.width == 64 || is_intrinsic) &&
               options.arity_in_catalogue(name) == count) {
      put(0, type, call(name, operands(type)));
    } else {
      return false;
    }
    return true;
  }

 private:
  static Type bits_of(const Type& type) { return {type.width * (type.is_pair ? 2 : 1)}; }
  Register address(std::size_t position) {
    require(position < actuals_.size());
    return build_.constant(word64, actuals_[position].number);
  }
  Register get(std::size_t position, const Type& type) {
    return build_.result_of({.op = "load", .type = bits_of(type), .in = {address(position)}});
  }
  void put(std::size_t position, const Type& type, Register value) {
    build_.append({.op = "store", .type = bits_of(type), .in = {address(position), value}});
  }
  std::vector<Register> operands(const Type& type) {
    std::vector<Register> all;
    for (std::size_t position = 1; position < actuals_.size(); ++position) {
      all.push_back(get(position, type));
    }
    return all;
  }

  Builder& build_;
  const std::vector<Symbol>& actuals_;
};

int signs_of_approximation(const Block& block) {
  int signs = 0;
  for (const Statement& statement : block.statements) {
    signs += statement.name.starts_with("fma.") ? 1 : 0;
    signs += statement.block.empty() ? 0 : signs_of_approximation(statement.block.front());
  }
  return signs;
}

}  // namespace

bool lower_library_call(OperandReader& reader, const std::string& symbol, const Function& function,
                        const std::vector<Symbol>& actuals, const LoweringOptions& options) {
  if (function.parameters.empty()) {
    return false;
  }
  LibraryCall call(reader, actuals);
  if (!function.has_lines) {
    return call.of_library(symbol, function, options);
  }
  if (call.of_same_math(symbol)) {
    return true;
  }
  const bool is_users = std::ranges::any_of(function.body.statements, [&](const Statement& one) {
    return options.users_files.contains(one.line.file);
  });
  return !is_users && call.of_halves(symbol);
}

bool is_approximation(const Function& function) {
  return !function.has_lines && signs_of_approximation(function.body) > 1;
}

Step without_approximation(Step step) {
  static const std::map<std::string, std::string> meanings{
      {"ex2.approx", "exp2"},  {"lg2.approx", "log2"},  {"sin.approx", "sin"},
      {"cos.approx", "cos"},   {"tanh.approx", "tanh"}, {"rsqrt.approx", "rsqrt"},
      {"sqrt.approx", "sqrt"}, {"rcp.approx", "rcp"},   {"div.approx", "div"},
      {"div.full", "div"}};
  if (const auto found = meanings.find(step.op); found != meanings.end()) {
    step.op = "call." + found->second;
  }
  return step;
}

}  // namespace ulpscope::ptx
