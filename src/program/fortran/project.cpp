#include "src/program/fortran/project.h"

#include <algorithm>

#include "device/signature.h"
#include "src/program/routine/sources.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope::fortran {

Project::Project(const UserFunction& user) : name_(user.name) {
  const auto add = [&](const UserFunction& one) {
    files_.push_back({{"", one.file, one.source, user.preprocessor},
                      {one.file, is_fortran_file(one.file) ? one.source : ""}});
  };
  add(user);
  for (const UserFunction& other : user.others) {
    if (is_fortran_file(other.file) || is_c_file(other.file)) {
      add(other);
    }
  }
}

Project::File* Project::home_of(const std::string& name,
                                const std::function<bool(const File&)>& defines) {
  std::vector<File*> found;
  for (File& file : files_) {
    if (defines(file)) {
      found.push_back(&file);
    }
  }
  if (found.size() > 1 && found[0] != files_.data()) {
    throw Error("both {} and {} define {}; name only one of them", found[0]->source.file,
                found[1]->source.file, name);
  }
  return found.empty() ? nullptr : found[0];
}

void Project::try_file(File& file) {
  if (std::exchange(file.is_tried, true)) {
    return;
  }
  std::string of_module;
  for (const auto& module : file.outline.used) {
    File* const home =
        home_of(module, [&](const File& one) { return one.outline.modules.contains(module); });
    if (home != nullptr && !file.outline.modules.contains(module)) {
      try_file(*home);
      of_module = of_module.empty() ? home->failure : of_module;
    }
  }
  try {
    file.unit = &compiler.add(file.source);
    order_.push_back(&file);
  } catch (const Error& error) {
    throw_if_interrupted();
    // The preprocessor may hide the use of a module, so its failure counts only now.
    file.failure = of_module.empty() ? error.what() : of_module;
  }
}

void Project::require(File& file) {
  try_file(file);
  if (file.unit == nullptr) {
    throw Error("{}", file.failure);
  }
}

rtl::Definition Project::procedure(const std::string& name) {
  const auto home =
      std::ranges::find_if(files_, [&](const File& one) { return one.outline.defines(name); });
  File& file = home != files_.end() ? *home : files_.front();
  require(file);
  const auto parts = split(lower_case(name), ":");
  std::vector<rtl::Definition> found;
  std::vector<std::string> others;
  for (const auto& [symbol, function] : file.unit->functions) {
    if (!parts.empty() && function.name == parts.back() &&
        (parts.size() == 1 || symbol.starts_with("__" + parts.front() + "_MOD_"))) {
      found.push_back({file.unit, symbol});
    } else if (file.outline.defines(function.name) && symbol.find('.') == symbol.npos) {
      others.push_back(function.name);
    }
  }
  if (found.empty()) {
    throw Error(
        "no subroutine or function is compiled under the name '{}'; for a generic name or a type's "
        "binding, give the specific procedure{}",
        excerpt(name), others.empty() ? "" : ". This file has " + join(others, ", "));
  }
  const auto is_internal = [](const rtl::Definition& one) {
    return one.symbol.find('.') != std::string::npos;
  };
  if (std::ranges::all_of(found, is_internal)) {
    throw Error(
        "{} is an internal procedure, which only its host can call; audit the host, or move it to "
        "a module",
        name);
  }
  std::erase_if(found, is_internal);
  if (found.size() > 1) {
    throw Error("several modules have that name; say which, as in 'module::{}'", name);
  }
  return found.front();
}

bool Project::may_define(const File& file, const std::string& symbol) const {
  if (is_c_file(file.source.file)) {
    return !routine::definitions_of(symbol, code_tokens(file.source.source)).empty();
  }
  if (const auto mark = symbol.find("_MOD_"); mark != symbol.npos) {
    const auto module = symbol.substr(2, mark - 2);
    return std::ranges::any_of(file.outline.modules, [&](const std::string& one) {
      return one.substr(0, one.find(':')) == module;
    });
  }
  return file.outline.defines(symbol.substr(0, symbol.find_last_not_of('_') + 1));
}

rtl::Reach Project::reach_of(const std::vector<rtl::Definition>& roots) {
  for (File& file : files_) {
    // Another version of the same file may be among the others.
    if (file.outline.has_block_data && (&file == files_.data() || !file.outline.defines(name_))) {
      require(file);
    }
  }
  for (;;) {
    const std::size_t before = compiler.units().size();
    rtl::Reach reach = rtl::reach_of(compiler.units(), roots);
    for (const auto& symbol : reach.undefined) {
      const auto is_candidate = [&](const File& one) {
        return one.unit == nullptr && may_define(one, symbol);
      };
      const auto is_missing = [&] {
        return !rtl::resolve(compiler.units(), *compiler.units().front(), symbol);
      };
      if (symbol.find("_MOD_") == symbol.npos && is_missing()) {
        home_of(symbol, is_candidate);
      }
      for (File& file : files_) {
        if (is_candidate(file) && is_missing()) {
          require(file);
        }
      }
    }
    if (compiler.units().size() == before) {
      return reach;
    }
  }
}

std::set<std::string> Project::optional_arguments(const rtl::Definition& procedure) const {
  const auto& all =
      std::ranges::find(files_, procedure.unit, &File::unit)->outline.optional_arguments;
  const auto found = all.find(procedure.function().name);
  return found == all.end() ? std::set<std::string>{} : found->second;
}

std::vector<UserFunction> Project::sources_for(const rtl::Definition& entry) const {
  std::vector<UserFunction> sources;
  for (const File* file : order_) {
    sources.push_back(file->source);
    if (file->unit == entry.unit && !entry.unit->exported.contains(entry.symbol)) {
      sources.back().name = entry.symbol;
    }
  }
  return sources;
}

}  // namespace ulpscope::fortran
