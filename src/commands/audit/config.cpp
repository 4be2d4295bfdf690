#include "src/commands/audit/config.h"

#include "src/targets/config_file.h"

namespace ulpscope::audit {
namespace {

FunctionRequest function_in(ConfigTable& table, const std::filesystem::path& folder) {
  const auto beside = [&](const std::optional<std::string>& path) {
    return path ? std::optional((folder / *path).lexically_normal().string()) : std::nullopt;
  };
  FunctionRequest request{beside(table.text("file")),
                          table.list("function"),
                          table.text("expr"),
                          table.text("format"),
                          table.list("include"),
                          table.list("define"),
                          table.list("at"),
                          beside(table.text("inputs")),
                          table.list("range"),
                          table.list("length"),
                          table.text("spec"),
                          table.amount("max_ulp"),
                          table.list("targets"),
                          table.text("ignore_lines"),
                          table.text("grid"),
                          table.text("block"),
                          table.amount("shared"),
                          table.text("against"),
                          table.list("pair"),
                          table.list("other_files"),
                          beside(table.text("compile_commands")),
                          table.text("setup")};
  table.refuse_other_keys();
  if (request.file.has_value() == request.expr.has_value()) {
    throw table.error("a function needs either a file or an expr");
  }
  for (auto* const paths : {&request.includes, &request.other_files}) {
    for (auto& path : *paths) {
      path = *beside(path);
    }
  }
  if (const auto [file, name] = rival_parts(request.against.value_or("")); !file.empty()) {
    request.against = *beside(file) + ":" + name;
  }
  return request;
}

}  // namespace

Config read_config(const std::string& path) {
  auto file = read_config_file(path);
  Config config{recipes_in(file), {}, {}};
  for (const auto& [name, table] : file.targets) {
    config.targets.push_back(name);
  }
  for (ConfigTable& table : file.functions) {
    config.functions.push_back(function_in(table, file.folder));
  }
  return config;
}

}  // namespace ulpscope::audit
