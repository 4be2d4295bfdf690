#pragma once

#include "src/program/source/domain.h"

namespace ulpscope {

/// All that decides which inputs a function is given, and which outputs are compared.
struct FunctionShape {
  CDeclaration declaration;
  DomainRequest request;
  std::vector<double> constants{};                 // That the source mentions.
  std::function<void(InputDomain&)> conditions{};  // Applies those of a benchmark.

  InputDomain lay_out() {
    auto domain = domain_of(declaration, request);
    domain.constants = constants;
    if (conditions) {
      conditions(domain);
    }
    return domain;
  }
};

}  // namespace ulpscope
