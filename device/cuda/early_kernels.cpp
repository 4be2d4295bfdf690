#include "device/cuda/early_kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "device/cuda/cuda_kernels.h"
#include "device/model/capabilities.h"

// Sources: the CUDA C Programming Guide for capabilities 1.0 to 3.0, appendices C and F.2, and the
// PTX ISA. Each body sets r, or for a comparison p, from x0, x1 and so on.
namespace ulpscope {
namespace {

// {0} is the type with any flushing, {1} the rounding if it is directed, and {2} the rounding.
const std::map<std::string, std::string> bodies{
    {"add", "add{1}{0} r, x0, x1;"},
    {"sub", "sub{1}{0} r, x0, x1;"},
    {"mul", "mul{1}{0} r, x0, x1;"},
    {"div", "div{2}{0} r, x0, x1;"},
    {"div_const", "div{2}{0} r, x0, 3.0;"},
    {"rcp", "rcp{2}{0} r, x0;"},
    {"sqrt", "sqrt{2}{0} r, x0;"},
    {"fma", "fma{2}{0} r, x0, x1, x2;"},
    {"neg", "neg{0} r, x0;"},
    {"abs", "abs{0} r, x0;"},
    {"fmin", "min{0} r, x0, x1;"},
    {"fmax", "max{0} r, x0, x1;"},
    {"equal", "setp.eq{0} p, x0, x1;"},
    {"not_equal", "setp.neu{0} p, x0, x1;"},
    {"less", "setp.lt{0} p, x0, x1;"},
    {"less_equal", "setp.le{0} p, x0, x1;"},
    {"greater", "setp.gt{0} p, x0, x1;"},
    {"greater_equal", "setp.ge{0} p, x0, x1;"},
    {"self_compare", "setp.neu{0} p, x0, x0;"},
    {"mul_add", "mul{1}{0} t0, x0, x1; add{1}{0} r, t0, x2;"},
    {"mul_sub_mul", "mul{1}{0} t0, x0, x1; mul{1}{0} t1, x2, x3; sub{1}{0} r, t0, t1;"},
    {"add_sub", "add{1}{0} t0, x0, x1; sub{1}{0} r, t0, x0;"},
    {"add_zero", "add{1}{0} r, x0, 0;"},
    {"two_sum",
     "add{1}{0} t0, x0, x1; sub{1}{0} t1, t0, x0; sub{1}{0} t2, t0, t1;"
     "sub{1}{0} t3, x0, t2; sub{1}{0} t4, x1, t1; add{1}{0} r, t3, t4;"},
};

const std::map<std::string, Rounding> to_whole_numbers{{"floor", Rounding::down},
                                                       {"ceil", Rounding::up},
                                                       {"trunc", Rounding::zero},
                                                       {"rint", Rounding::nearest},
                                                       {"nearbyint", Rounding::nearest}};

std::string suffix_of(Rounding rounding) {
  return std::array{".rn", ".rz", ".rp", ".rm"}.at(static_cast<std::size_t>(rounding));
}

std::string type_name(const Format& format) {
  if (format.encoding == Encoding::signed_integer) {
    return fmt::format("s{}", format.width);
  }
  return format == boolean ? "u8" : std::string(format.name);
}

class Writer {
 public:
  Writer(const EarlyBuild& build, const Kernel& kernel)
      : build_(build),
        kernel_(kernel),
        operand_(computed_in(*kernel.operand)),
        result_(computed_in(*kernel.result)),
        flushing_(build.settings.flushes && (operand_ == f32 || result_ == f32) ? ".ftz" : "") {}

  std::string text() const {
    std::string middle;
    if (kernel_.is_conversion()) {
      middle = conversion();
    } else if (has_instruction()) {
      middle = arithmetic();
    }
    if (middle.empty()) {
      return "";
    }
    return fmt::format(
        ".entry {} (.param .u64 count, .param .u64 in, .param .u64 out) {{\n"
        ".reg .{} x<{}>; .reg .{} r; .reg .{} t<64>; .reg .u64 n, i, at, wide; .reg .pred p;\n"
        "ld.param.u64 n, [count]; cvt.u64.u32 i, %tid.x; mad.wide.u32 i, %ctaid.x, %ntid.x, i;\n"
        "{}{}\n{}}}\n",
        cuda_symbol(kernel_), type_name(operand_), kernel_.arity, type_name(result_),
        type_name(operand_), loads(), middle, store());
  }

 private:
  const Format& computed_in(const Format& format) const {
    return format == f64 && build_.capability < first_with_binary64 ? f32 : format;
  }

  std::string loads() const {
    const auto bytes = kernel_.operand->storage_bytes();
    auto text = fmt::format("ld.param.u64 at, [in]; mad.lo.u64 at, i, {}, at;\n", bytes);
    for (std::size_t position = 0; position < kernel_.arity; ++position) {
      text += operand_ == *kernel_.operand
                  ? fmt::format("ld.b{} x{}, [at];", 8 * bytes, position)
                  : fmt::format("ld.b64 wide, [at]; cvt.rn.ftz.f32.f64 x{}, wide;", position);
      text += fmt::format(" mad.lo.u64 at, n, {}, at;\n", bytes);
    }
    return text;
  }

  std::string store() const {
    const auto bytes = kernel_.result->storage_bytes();
    return fmt::format("ld.param.u64 at, [out]; mad.lo.u64 at, i, {}, at;\n", bytes) +
           (result_ == boolean ? "selp.u32 r, 1, 0, p; " : "") +
           (result_ == *kernel_.result ? fmt::format("st.b{} [at], r;", 8 * bytes)
                                       : "cvt.f64.f32 wide, r; st.b64 [at], wide;");
  }

  bool is_one_of(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, kernel_.operation) != 0;
  }

  /// What 1.x lacks in hardware, slow library routines supply.
  bool has_instruction() const {
    const bool divides = is_one_of({"div", "div_const", "rcp", "sqrt"});
    if (operand_ == f16 || build_.capability >= first_with_ieee_binary32) {
      return operand_ != f16 || !divides;
    }
    if (divides) {
      return kernel_.rounding == Rounding::nearest;
    }
    return operand_ == f64 || (kernel_.operation != "fma" && kernel_.rounding <= Rounding::zero);
  }

  std::string conversion() const {
    const auto is_known = [](const Format& format) {
      return format.width >= 32 ? format != tf32 : format == f16;
    };
    if (!is_known(operand_) || !is_known(result_) ||
        (operand_.is_integer() && result_.is_integer())) {
      return "";
    }
    auto rounding = suffix_of(kernel_.rounding);
    if (result_.is_integer()) {
      rounding = kernel_.operation.starts_with("rint_to") ? rounding + "i" : ".rzi";
    }
    return fmt::format("cvt{}{}.{}.{} r, x0;", rounding, flushing_, type_name(result_),
                       type_name(operand_));
  }

  /// Empty unless the build approximates this operation.
  std::string approximation(const std::string& type) const {
    if (operand_ != f32 || kernel_.rounding != Rounding::nearest) {
      return "";
    }
    if (build_.settings.approximates_root && kernel_.operation == "sqrt") {
      // The unit has had a table for it only since 6.0.
      return build_.capability >= 60
                 ? fmt::format("sqrt.approx{} r, x0;", type)
                 : fmt::format("rsqrt.approx{0} t0, x0; rcp.approx{0} r, t0;", type);
    }
    if (!build_.settings.approximates_division || !is_one_of({"div", "div_const", "rcp"})) {
      return "";
    }
    return kernel_.operation == "rcp"
               ? fmt::format("rcp.approx{} r, x0;", type)
               : fmt::format("div.{}{} r, x0, {};",
                             build_.settings.is_fast_math ? "approx" : "full", type,
                             kernel_.arity == 2 ? "x1" : "3.0");
  }

  std::string dot_product(const std::string& type) const {
    const auto length = kernel_.arity / 2;
    std::string text = "mov.b32 t0, 0;";
    for (std::size_t term = 0; term < length; ++term) {
      text += fmt::format("mul{0} t{1}, x{2}, x{3}; add{0} t{4}, t{5}, t{1};\n", type, 2 * term + 1,
                          term, length + term, 2 * term + 2, 2 * term);
    }
    return text + fmt::format("mov.b32 r, t{};", 2 * length);
  }

  std::string arithmetic() const {
    const auto type = flushing_ + "." + type_name(operand_);
    if (kernel_.is_matrix_product()) {
      return dot_product(type);
    }
    if (const auto found = to_whole_numbers.find(kernel_.operation);
        found != to_whole_numbers.end()) {
      return fmt::format("cvt{}i{}.{} r, x0;", suffix_of(found->second), type, type_name(operand_));
    }
    const auto body = bodies.find(kernel_.operation);
    if (auto text = approximation(type); !text.empty() || body == bodies.end()) {
      return text;
    }
    const auto rounding = operand_ == f16 ? ".rn" : suffix_of(kernel_.rounding);
    return fmt::format(fmt::runtime(body->second), type, rounding == ".rn" ? "" : rounding,
                       rounding);
  }

  const EarlyBuild& build_;
  const Kernel& kernel_;
  const Format& operand_;
  const Format& result_;
  std::string flushing_;
};

}  // namespace

std::string early_kernel(const EarlyBuild& build, const Kernel& kernel) {
  const bool is_built_in = !kernel.user && kernel.statement.empty();
  return is_built_in && cuda_supports(build.capability, kernel) ? Writer(build, kernel).text() : "";
}

}  // namespace ulpscope
