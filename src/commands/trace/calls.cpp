#include "src/commands/trace/calls.h"

#include <algorithm>

#include "device/trace/signature.h"
#include "src/commands/trace/call_stack.h"
#include "src/output/dimensions.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::trace {

std::string readable_name(const Recording& recording, const Step& step) {
  const auto& name = recording.texts[step.entry.name];
  if (step.entry.kind != StepKind::graph) {
    return name_in(demangled(name));
  }
  const auto kernels = split(name, "\n");
  if (kernels.empty()) {
    return "a graph without kernels";
  }
  return kernels.size() == 1 ? "a graph of " + name_in(demangled(kernels.front()))
                             : "a graph of " + counted(kernels.size(), "different kernel");
}

Call call_at(const Recording& recording, std::size_t index) {
  constexpr std::array kinds{"kernel", "graph", "copy-in", "copy-out", "copy", "memset"};
  const Step& step = recording.steps[index];
  const StepEntry& entry = step.entry;
  Call call{entry.launch, readable_name(recording, step),
            kinds.at(static_cast<unsigned>(entry.kind))};
  if (entry.kind == StepKind::kernel) {
    call.grid = dimensions_text(entry.grid);
    call.block = dimensions_text(entry.block);
  } else if (entry.kind == StepKind::graph) {
    for (const auto& symbol : split(recording.texts[entry.name], "\n")) {
      call.kernels.push_back(name_in(demangled(symbol)));
    }
  }
  call.bytes = entry.bytes;
  call.process = step.process;
  call.range = entry.range == 0 ? "" : recording.texts[entry.range];
  TextNumber stack = entry.stack;
  for (std::size_t place = 0; place < recording.steps.size(); ++place) {
    const Step& other = recording.steps[place];
    if (place < index && entry.launch == 0) {
      call.launch = std::max(call.launch, other.entry.launch);
    }
    if (other.entry.name == entry.name && other.process == step.process) {
      ++call.occurrences;
      call.occurrence += place <= index ? 1 : 0;
      stack = stack == 0 && entry.launch != 0 ? other.entry.stack : stack;
    }
  }
  call.stack = stack == 0 ? Words{} : stack_in(recording.texts[stack], call.kernel);
  call.stack_is_of_first = stack != entry.stack;
  return call;
}

}  // namespace ulpscope::trace
