#include "src/commands/trace/record/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::trace {
namespace {

std::string launches_text(std::uint64_t count) {
  return count == 1 ? "1 launch" : with_commas(count) + " launches";
}

std::string capitalised(const std::string& text) {
  auto sentence = as_sentence(text + ".");
  sentence.resize(text.size());
  return sentence;
}

std::string other_launches_text(const Difference& difference) {
  const auto shaped = [&](const Call& call) {
    if (call.call == "kernel") {
      return fmt::format(
          "{} with grid {} and block {}{}", call_text(call), call.grid, call.block,
          call.bytes == 0 ? "" : fmt::format(" and {} shared", counted(call.bytes, "byte")));
    }
    for (const auto& kernel : difference.other ? call.kernels : Words{}) {
      if (std::ranges::count(difference.at.kernels, kernel) !=
          std::ranges::count(difference.other->kernels, kernel)) {
        return fmt::format("launch {} (a graph with {})", call.launch, short_name(kernel));
      }
    }
    return call_text(call);
  };
  if (difference.other && shaped(*difference.other) == shaped(difference.at) &&
      difference.code_differs) {
    return fmt::format(
        "The runs do different work: {} has other machine code in {}, as after autotuning.",
        call_text(difference.at), difference.against);
  }
  const bool has_own = difference.at.occurrence != 0;
  return fmt::format(
      "The runs do different work: where run 1 has {}, {} has {}. {}",
      has_own ? shaped(difference.at) : "nothing more", difference.against,
      difference.other ? shaped(*difference.other) : "nothing more",
      difference.source
          ? "Data from the host already differed, in " + source_text(difference) + "."
          : "The host chose that, as it does in autotuning or with a seed that is not fixed.");
}

std::string difference_text(const Difference& difference) {
  // {0} is the call, {1} the same with a capital, {2} the source and {3} the other run.
  static const std::map<std::string, const char*> by_cause{
      {"kernel",
       "{1} is the first that does not repeat: from the same inputs it wrote other results."},
      {"baseline",
       "{1} is the first that differs from the baseline: from the same inputs it wrote other "
       "results."},
      {"host-data",
       "The data already differed when it came from the host, in {2}; look for a seed, a clock or "
       "a file. The first results to differ are those of {0}."},
      {"arguments",
       "The host passed other numbers to {0} than in {3}; look for a seed or a clock. All results "
       "before it are the same."},
      {"structure",
       "The first results to differ from {3} are those of {0}. Its memory was the same, but a "
       "structure among its arguments was not: that is a seed or a like value, unless only its "
       "padding differed."},
      {"unset-memory",
       "The program uses memory that it never set: when new memory holds other bytes, {0} is the "
       "first to give other results."},
      {"placement",
       "From {0} on, the program uses other places in its memory than in {3}, so the runs cannot "
       "be compared launch by launch."},
      {"order",
       "The runs part at {0}, most likely because threads or streams took turns in another order "
       "than in {3}."},
      {"host-threads",
       "The runs part at {0}, in managed or pinned memory that the program's other threads can "
       "write meanwhile. That may be their timing, or a seed."},
      {"unseen-write",
       "Memory differed from {3} when {0} came to use it, and trace did not see what wrote it."},
  };
  if (difference.cause == "other-launches") {
    return other_launches_text(difference);
  }
  if (difference.cause == "unset-memory" && difference.at.call == "copy-out") {
    return fmt::format(
        "The program copies memory that it never set, in {}. That is harmless only if the host "
        "ignores those bytes.",
        call_text(difference.at));
  }
  if (difference.cause == "host-data" && !difference.at.is_launch()) {
    return fmt::format(
        "The data already differed when it came from the host, in {}, and it first shows in {}. "
        "Look for a seed, a clock or a file, unless it is only a structure's padding.",
        source_text(difference), call_text(difference.at));
  }
  if (difference.cause == "placement" && difference.copies_to_host_differ == true) {
    return fmt::format(
        "The host gave {} a pointer to another place than in {}, and the results differ. Look for "
        "a seed that picks an index, a slice or an array.",
        call_text(difference.at), difference.against);
  }
  if (difference.cause == "kernel" && difference.equal_relaunches > 0 &&
      difference.copies_to_host_differ == false) {
    return fmt::format(
        "{} wrote other bytes in {} from the same inputs, but no copy to the host differed. That "
        "may be only scratch space, or a rare race.",
        capitalised(call_text(difference.at)), difference.against);
  }
  const auto known = by_cause.find(difference.cause);
  const auto call = call_text(difference.at);
  return fmt::format(fmt::runtime(known != by_cause.end()
                                      ? known->second
                                      : "The first results to differ from {3} are those of {0}, "
                                        "but its inputs may have differed already."),
                     call, capitalised(call), source_text(difference), difference.against);
}

std::string agreement_text(const Record& record) {
  const auto runs = record.runs == 2 ? "both runs" : fmt::format("all {} runs", record.runs);
  auto where = record.request.baseline ? "as in the baseline" : "in " + runs;
  where += record.request.baseline && record.runs > 1 ? ", in " + runs : "";
  if (!record.not_done.empty()) {
    return fmt::format("No difference was found in the {} that could be observed.",
                       launches_text(record.launches));
  }
  return fmt::format("Every launch repeats: {} wrote the same bits {}{}.",
                     launches_text(record.launches), where,
                     record.request.unset ? ", whatever new memory held" : "");
}

std::string spread_text(const Spread& spread) {
  if (std::isinf(spread.max_distance)) {
    return fmt::format("parameter {} has a NaN in some and not in others", spread.parameter);
  }
  if (spread.format.starts_with('i') || spread.format.starts_with('u')) {
    return fmt::format("the integers of parameter {} by up to {:.0f}", spread.parameter,
                       spread.max_distance);
  }
  return fmt::format(
      "the {} values of parameter {} by up to {} ULP (a relative {:.2g})", spread.format,
      spread.parameter,
      with_commas(static_cast<unsigned long long>(std::min(spread.max_distance, 1e19))),
      spread.max_relative_difference);
}

}  // namespace

std::string short_name(const std::string& kernel) {
  constexpr std::size_t longest = 80;
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  auto name = kernel;
  for (std::size_t place = 0; (place = name.find(anonymous, place)) != name.npos;) {
    name.erase(place, anonymous.size());
  }
  // The first arguments of a template say most, as the operation does in PyTorch's.
  const std::size_t kept =
      std::max(longest, name.find('<') == name.npos ? name.size() : name.find('<') + 1);
  return name.size() > kept ? name.substr(0, kept) + "..." : name;
}

std::string call_text(const Call& call) {
  if (call.is_launch()) {
    return fmt::format("launch {} ({})", call.launch, short_name(call.kernel));
  }
  static const std::map<std::string, const char*> directions{
      {"copy-in", " to the GPU"}, {"copy-out", " to the host"}, {"copy", " on the GPU"}};
  const auto direction = directions.find(call.call);
  return fmt::format(
      "a {} of {}{} {}", direction == directions.end() ? "memset" : "copy",
      counted(call.bytes, "byte"), direction == directions.end() ? "" : direction->second,
      call.launch == 0 ? "before any launch" : fmt::format("after launch {}", call.launch));
}

std::string source_text(const Difference& difference) {
  if (!difference.source) {
    return "";
  }
  return difference.source->call == "copy-in"
             ? call_text(*difference.source)
             : "managed or pinned memory that the host wrote before " +
                   call_text(*difference.source);
}

std::string answer_of(const Record& record) {
  if (const auto& difference = record.first_difference) {
    const bool has_surer_finding = difference->may_be_harmless() && !record.culprits.empty();
    return (has_surer_finding
                ? fmt::format("{} does not repeat when it is launched again from the same memory. ",
                              capitalised(call_text(record.culprits.front().at)))
                : "") +
           difference_text(*difference);
  }
  if (!record.culprits.empty()) {
    return fmt::format(
        "The runs agreed, but {} does not repeat when it is launched again from the same memory.",
        call_text(record.culprits.front().at));
  }
  if (record.verdict == "recorded") {
    return fmt::format("The program made {}. It was run once, so no runs were compared.",
                       launches_text(record.launches));
  }
  if (record.launches > 0 && (record.runs > 1 || record.request.baseline)) {
    return agreement_text(record);
  }
  return as_sentence("Nothing was compared: " + join(record.not_done, "; "));
}

std::string non_finite_text(const NonFinite& found, std::string_view what) {
  return as_sentence(fmt::format("{} is the first that was seen to write {}, through parameter {}",
                                 call_text(found.at), what, found.parameter));
}

std::string culprit_text(const Culprit& culprit) {
  auto text =
      fmt::format("{} gave {} in {} from the same memory.", capitalised(call_text(culprit.at)),
                  counted(culprit.results, "different result"), launches_text(culprit.launches));
  Words spreads;
  for (const Spread& spread : culprit.spreads) {
    spreads.push_back(spread_text(spread));
  }
  if (culprit.differing_bytes > 0) {
    text +=
        fmt::format(" Two of them differ in {}{}{}{}.", counted(culprit.differing_bytes, "byte"),
                    spreads.empty() ? ", whose type is not known" : ": ", listed(spreads, 3),
                    culprit.spreads_are_sampled ? ", as far as they were read" : "");
  }
  static const std::map<std::string, const char*> atomics{
      {"floating-point", " Its PTX has floating-point atomics, whose order changes the rounding."},
      {"compare-and-swap",
       " Its PTX has an atomic compare-and-swap, with which floating-point atomics are often "
       "made."},
      {"none",
       " Its PTX has no floating-point atomics, so look for a race between its threads, or for "
       "an order that integer atomics decide."},
      {"unknown", " There is no PTX to show whether it has floating-point atomics."}};
  const auto known = atomics.find(culprit.atomics);
  return known == atomics.end() ? text : text + known->second;
}

}  // namespace ulpscope::trace
