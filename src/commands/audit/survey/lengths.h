#pragma once

#include "src/commands/audit/survey/survey_build.h"

namespace ulpscope::audit {

/// How long the arrays are whose length the user left out.
class LengthFinder {
 public:
  LengthFinder(const SurveyBuild& build, CDeclaration& declaration, DomainRequest& request,
               double patience)
      : build_(build), declaration_(declaration), request_(request), patience_(patience) {}

  /// Gives each of `arrays` the shortest fixed length that the trials stay within, or a product of
  /// integer inputs that serves as well. The trials are drawn, and `more` joins them. The lowest
  /// value of such an integer may be raised.
  void find(const std::vector<std::size_t>& arrays, const std::vector<TrialCall>& more);

 private:
  using Factors = std::vector<std::size_t>;  // Parameters.

  void draw(const std::vector<TrialCall>& more);
  std::vector<bool> fitting(std::size_t array,
                            const std::function<std::size_t(const TrialCall&)>& length) const;
  std::size_t longest_use(std::size_t array) const;
  std::size_t product_at(const TrialCall& trial, const Factors& factors) const;
  bool takes_some_product(std::size_t array, std::size_t used);
  bool takes_product(std::size_t array, std::size_t used, std::size_t multiple,
                     const Factors& factors);

  const SurveyBuild& build_;
  CDeclaration& declaration_;
  DomainRequest& request_;
  double patience_;
  std::vector<TrialCall> trials_;  // Each finishes when every array has `room_`.
  std::size_t room_ = 0;
};

/// The integer inputs that may be the length of `array`, from the one whose name says so most.
std::vector<std::size_t> possible_lengths(const CDeclaration& declaration, std::size_t array);

}  // namespace ulpscope::audit
