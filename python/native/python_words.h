#pragma once

#include <string>

#include "src/output/document.h"

// The engines word their reports for the command line. These reword them for Python.
namespace ulpscope::python {

/// Such as "max_ulp=4" for "--max-ulp 4".
std::string with_keywords(const std::string& text);

/// Rewords all the text, and leaves out the commands, since none can name an array in memory or a
/// callable.
Document in_python_words(Document document);

}  // namespace ulpscope::python
