#pragma once

#include <string>
#include <vector>

#include "reference/operation.h"

// Names as users type them, in any letter case. Each function throws for one that it does not know,
// saying which there are.
namespace ulpscope {

/// One operation, or all of a family such as "library", or all "basic" ones.
std::vector<const Operation*> operations_named(const std::string& name);
const Operation& operation_named(const std::string& name);
const Format& format_named(const std::string& name);
Rounding rounding_named(const std::string& name);

/// Throws unless a vector file can hold cases of that operation and format.
void require_file_subject(const Operation& operation, const Format& format);

/// Every name, for --help.
std::string catalogue_text();

}  // namespace ulpscope
