#pragma once

#include <string>

namespace ulpscope::audit {

/// Statements of C or C++, with a call of `fma` for each product that is added or subtracted.
std::string with_fused_products(const std::string& code, const std::string& fma);

/// A statement of Fortran, with parentheses around each product that is a term of a sum. With
/// `fixes_order`, also around each partial sum.
std::string with_parentheses(const std::string& code, bool fixes_order);

}  // namespace ulpscope::audit
