#include "src/program/routine/native_sources.h"

#include <algorithm>
#include <sstream>

#include "device/cuda/file_compiler.h"
#include "device/embedded_file.h"
#include "device/includes.h"
#include "device/signature.h"
#include "src/program/routine/sources.h"
#include "src/program/source/c_tokens.h"
#include "src/program/source/excerpting.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

/// Without the toolkit's headers that only a GPU's compiler can read.
std::string without_gpu_headers(const std::string& source) {
  std::string text =
      "namespace cooperative_groups {} namespace cub {} namespace nvcuda { namespace wmma {} }\n";
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    const auto name = included_name(line).value_or("");
    const bool is_for_gpu = std::ranges::any_of(
        split("cooperative_groups cub/ mma.h cuda_pipeline cuda/pipeline cuda/barrier"),
        [&](const std::string& start) { return name.starts_with(start); });
    text += (is_for_gpu ? "" : line) + "\n";
  }
  return text;
}

/// The declaration of each parameter, as the source has it. Empty if it defines no such function.
std::optional<std::vector<std::string>> parameters_of(const std::string& name,
                                                      const UserFunction& file) {
  const auto whole = with_headers(file);
  const auto tokens = code_tokens(whole);
  const auto definitions = definitions_of(name, tokens);
  if (definitions.empty()) {
    return std::nullopt;
  }
  std::vector<std::string> all(1);
  const std::size_t end = closing_bracket(tokens, definitions.back().parameters);
  for (std::size_t index = definitions.back().parameters + 1; index < end; ++index) {
    tokens[index] == "," ? all.emplace_back() : all.back().append(tokens[index].text) += " ";
  }
  std::erase_if(all, [](const std::string& one) { return one.empty() || one == "void "; });
  return all;
}

/// The program's files, to which functions are added that any of them can call.
class Units {
 public:
  explicit Units(UserFunction user) : all_(std::exchange(user.others, {})) {
    all_.insert(all_.begin(), std::move(user));
    additions_.resize(all_.size());
  }

  const UserFunction& first() const { return all_.front(); }

  /// The first that knows the name, which for a static variable is the only one.
  std::size_t home_of(const std::string& name) const {
    const auto found = std::ranges::find_if(all_, [&](const UserFunction& one) {
      const auto whole = with_headers(one);
      return std::ranges::count(code_tokens(whole), unqualified(name), &CToken::text) != 0;
    });
    return found == all_.end() ? 0 : found - all_.begin();
  }

  /// The unit that defines the function, and its parameters.
  std::pair<std::size_t, std::vector<std::string>> definition_of(const std::string& name) const {
    for (std::size_t unit = 0; unit < all_.size(); ++unit) {
      if (const auto parameters = parameters_of(name, all_[unit])) {
        return {unit, *parameters};
      }
    }
    throw Error("none of the files defines a function '{}'", excerpt(name));
  }

  void declare(std::size_t unit, const std::string& head) {
    additions_[unit] += (is_c_file(all_[unit].file) ? "" : "extern \"C\" ") + head + ";\n";
  }

  void define(std::size_t unit, const std::string& head, const std::string& body) {
    declare(unit, head);
    additions_[unit] += fmt::format("{} {{\n{}\n}}\n", head, body);
  }

  /// A statement for the first unit, which runs `body` in that one. `parameters` are declarations
  /// and `names` their names.
  std::string run_in(std::size_t unit, const std::string& body, std::string_view parameters,
                     std::string_view names) {
    const auto name = fmt::format("ulpscope_part_{}", ++parts_);
    const auto head = fmt::format("void {}({})", name, parameters);
    define(unit, head, body);
    declare(0, head);
    return fmt::format("{}({});\n", name, names);
  }

  /// `helpers` precede the additions to the first.
  UserFunction finish(const std::string& helpers) {
    for (std::size_t unit = 0; unit < all_.size(); ++unit) {
      UserFunction& one = all_[unit];
      one.source =
          is_cuda_file(one.file)
              ? "#include <cuda_runtime.h>\n" +
                    without_gpu_headers(unit == 0 ? reachable_part(spliced(one)) : one.source)
              : line_directive(one.file, 1) + one.source;
      one.source += std::string(own_lines) + (unit == 0 ? helpers : "") + additions_[unit];
      for (const auto& folder : cuda_files::header_folders()) {
        one.preprocessor.insert(one.preprocessor.end(), {"-isystem", folder});
      }
      one.preprocessor.emplace_back("-w");
      if (!is_c_file(one.file)) {
        one.preprocessor.emplace_back("-fno-access-control");
      }
      one.signature = std::make_shared<Signature>();
    }
    UserFunction made = all_.front();
    made.others.assign(all_.begin() + 1, all_.end());
    return made;
  }

 private:
  std::vector<UserFunction> all_;
  std::vector<std::string> additions_;
  int parts_ = 0;
};

/// C cannot deduce types, so a parameter that is no pointer is declared again in its own words.
std::string caller_in_c(const UserFunction& user, const Interface& interface) {
  const auto declarations = parameters_of(user.name, user).value_or(std::vector<std::string>{});
  std::string text;
  std::vector<std::string> given;
  std::string result;
  for (std::size_t argument = 1; argument < interface.holders.size(); ++argument) {
    const Holder& holder = interface.holders[argument];
    const auto place = fmt::format("ulpscope_places[{}]", argument);
    const bool is_pointer = std::ranges::any_of(interface.holders, [&](const Holder& one) {
      return one.address_place && one.name == holder.name;
    });
    if (holder.kind != Holder::Kind::parameter) {
      result = holder.name == "return" ? "*(void**)ulpscope_places[0]" : result;
    } else if (is_pointer) {
      given.push_back("*(void**)" + place);
    } else {
      text += fmt::format("{0}; __builtin_memcpy((void*)&{1}, {2}, sizeof {1});\n",
                          argument <= declarations.size() ? declarations[argument - 1] : "",
                          given.emplace_back(holder.name), place);
    }
  }
  const auto call = fmt::format("ULPSCOPE_APART({})({})", user.name, join(given, ", "));
  return result.empty() ? text + call + ";"
                        : fmt::format(
                              "{}__auto_type ulpscope_result = {};\n"
                              "__builtin_memcpy({}, &ulpscope_result, sizeof ulpscope_result);",
                              text, call, result);
}

std::string caller_in_cxx(const UserFunction& user, const Interface* interface) {
  std::string text = choice_of(user);
  if (interface != nullptr) {
    text += interface->is_polymorphic ? "#define ULPSCOPE_IS_POLYMORPHIC\n" : "";
    text += interface->returns_vector ? "#define ULPSCOPE_RETURNS_VECTOR\n" : "";
  }
  return text + embedded_file("routine_caller.h").text;
}

}  // namespace

UserFunction native_source(const UserFunction& user, const Interface& interface) {
  Units units(user);
  const auto run_in = [&](std::size_t unit, const std::string& body) {
    return units.run_in(unit, body, "void* const* ulpscope_places", "places");
  };
  std::string before;
  std::string after;
  for (std::size_t argument = 0; argument < interface.holders.size(); ++argument) {
    if (const Holder& holder = interface.holders[argument]; holder.is_global()) {
      const std::size_t home = user.others.empty() ? 0 : units.home_of(holder.name);
      // One that is const already holds these bytes, and may lie where nothing can be written.
      before += run_in(
          home, fmt::format("if (__builtin_memcmp((void*)&{0}, ulpscope_places[{1}], sizeof {0})) "
                            "__builtin_memcpy((void*)&{0}, ulpscope_places[{1}], sizeof {0});",
                            holder.name, argument));
      after += run_in(
          home, fmt::format("__builtin_memcpy(ulpscope_places[{1}], (void*)&{0}, sizeof {0});",
                            holder.name, argument));
    }
  }
  const bool is_c = is_c_file(user.file);
  const auto call = run_in(0, is_c ? caller_in_c(units.first(), interface)
                                   : "ulpscope_call_at(ULPSCOPE_CHOSEN, ulpscope_places);");
  std::string body = before + call + after;
  for (const Descriptor& one : interface.descriptors) {
    body = around_vector(
        fmt::format("((char*)places[{}] + {})", one.place.argument, one.place.offset), one, body);
  }
  units.define(0, "void ulpscope_run(void* const* places, const void* launch)", body);
  return units.finish(is_c ? "#include \"user_case.h\"\n" : caller_in_cxx(user, &interface));
}

std::string around_vector(const std::string& address, const Descriptor& vector,
                          const std::string& statements) {
  return fmt::format(
      "{{ char** const v = (char**){0};\nv[1] = v[2] = v[0] + (long)v[1] * {1};\n{2}"
      "v[1] = (char*)((v[1] - v[0]) / {1});\nv[2] = 0; }}\n",
      address, vector.element_bytes, statements);
}

UserFunction source_for_gcc(const UserFunction& user, const Interface* interface) {
  Units units(user);
  const bool is_c = is_c_file(user.file);
  units.define(0, "void* ulpscope_which(void)",
               fmt::format("return (void*){};", is_c ? user.name : "(ULPSCOPE_CHOSEN)"));
  if (!is_c || interface != nullptr) {
    units.define(0, "void ulpscope_invoke(void* const* ulpscope_places)",
                 is_c ? caller_in_c(units.first(), *interface)
                      : "ulpscope_call_at(ULPSCOPE_CHOSEN, ulpscope_places);");
  }
  return units.finish(is_c ? "#define ULPSCOPE_APART(function) function\n"
                           : caller_in_cxx(user, interface));
}

UserFunction setup_source(const UserFunction& user, const std::string& setup,
                          const Interface& interface) {
  Units units(user);
  const auto [unit, parameters] = units.definition_of(setup);
  const bool takes_arguments =
      parameters.size() == 2 && parameters[1].find("char ") != std::string::npos;
  if (!parameters.empty() && !takes_arguments) {
    throw Error("{} takes parameters; name a function that takes none, or argc and argv", setup);
  }
  const char* arguments = "";
  if (takes_arguments) {
    arguments = parameters[0].find('*') == std::string::npos ? "argc, argv" : "&argc, &argv";
  }
  std::string body = units.run_in(unit, fmt::format("{}({});", setup, arguments),
                                  "int argc, char** argv", "argc, argv");
  for (const Holder& holder : interface.holders) {
    if (holder.is_global()) {
      const std::size_t home = units.home_of(holder.name);
      units.declare(home, "void ulpscope_keep(const void*, __SIZE_TYPE__)");
      body += units.run_in(
          home, fmt::format("ulpscope_keep((void*)&{0}, sizeof {0});", holder.name), "void", "");
    }
  }
  units.define(0, "void ulpscope_set_up(int argc, char** argv)", body);
  return units.finish("");
}

}  // namespace ulpscope::routine
