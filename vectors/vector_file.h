#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "reference/operation.h"
#include "vectors/case_source.h"

namespace ulpscope {

/// Cases read from a file in TestFloat's line format, or from CORE-MATH's .wc list of inputs.
class VectorFile : public CaseSource {
 public:
  /// What one line says besides its operands.
  struct Statement {
    Bits result = 0;
    std::uint32_t line = 0;
    std::optional<Flags> flags{};
  };

  /// Throws, naming the line, for anything that is not a case of that operation and format.
  VectorFile(const std::filesystem::path& path, const Operation& operation, const Format& format);

  std::uint64_t size() const override { return statements_.size(); }
  Cases cases(std::uint64_t first, std::size_t count) const override;

  bool has_results() const { return has_results_; }
  const Statement& statement(std::uint64_t index) const { return statements_[index]; }

  static bool lists_only_inputs(const std::filesystem::path& path);

 private:
  void read_hex_line(const std::vector<std::string>& fields, Statement& statement);
  void read_number_line(const std::vector<std::string>& fields);

  Subject subject_;
  std::vector<Bits> operands_;  // Case after case.
  std::vector<Statement> statements_;
  bool has_results_ = false;
};

/// Appends one line of TestFloat's format: operands, result and any flags, in upper-case hex.
void append_vector_line(std::string& text, const Subject& subject, std::span<const Bits> operands,
                        Bits result, std::optional<Flags> flags);

}  // namespace ulpscope
