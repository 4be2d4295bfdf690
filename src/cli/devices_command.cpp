#include <algorithm>

#include "src/cli/outputs.h"
#include "src/commands/devices/bench.h"
#include "src/commands/devices/burn.h"
#include "src/commands/devices/inventory.h"

namespace ulpscope {
namespace {

/// An error in the hardware outweighs work that was left undone.
ExitStatus report(const devices::Record& record, const Outputs& outputs) {
  write_outputs(record, outputs);
  tell(record, outputs);
  const ExitStatus status = conclude(record.not_done, false);
  return has_finding(record) ? found_something : status;
}

/// A command that hands a `Given` to the engine. `declare` adds its options.
template <class Given, class Declare>
Command command_of(const char* name, const char* summary, const Declare& declare) {
  const auto given = std::make_shared<std::pair<Given, Outputs>>();
  Command command{name, summary};
  command.run = [given] {
    check_destinations(given->second.files(), {});
    return report(devices::run(given->first, current_context()), given->second);
  };
  declare(command.options, given->first);
  add_detail_option(command.options, given->second, "Show every table of every device");
  add_json_option(command.options, given->second);
  add_page_options(command.options, given->second);
  add_junit_option(command.options, given->second);
  return command;
}

void add_devices(Options& options, std::vector<std::string>& targets,
                 const std::string& by_default) {
  Options general;
  general.targets(targets, "");
  options.add(general.all().front()).offer(among("host cuda opencl")).description =
      "host, cuda, cuda1, ..., opencl, ..., 'cuda*' or 'opencl*'; repeatable\n(default: " +
      by_default + ")";
}

Command bench_command() {
  return command_of<devices::BenchOptions>(
      "bench", "Measure whether arithmetic, tensor cores and memory reach their peak speed",
      [](Options& options, devices::BenchOptions& bench) {
        add_devices(options, bench.targets, "the CPU and every GPU");
        options
            .list("--only", bench.only,
                  "arithmetic, tensor, memory, transfer, modes (default: all)")
            .offer(among("arithmetic tensor memory transfer modes"));
        options.amount("--seconds", bench.seconds, "Time for each measurement (default 0.2)");
      });
}

Command burn_command() {
  auto command = command_of<devices::BurnOptions>(
      "burn", "Test whether the devices compute correctly under load",
      [](Options& options, devices::BurnOptions& burn) {
        add_devices(options, burn.targets, "every GPU, or the CPU if there is none");
        options.amount("--seconds", burn.seconds, "How long (default 60)");
        options.add({"--memory", Option::Takes::one, "PERCENT",
                     "Share of the free memory to test (default: 80 on a GPU, 5 on a CPU)",
                     [&burn](const std::string& text) {
                       burn.memory_percent = amount_in(
                           "--memory", text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
                     }});
        options.list("--only", burn.only, "arithmetic, tensor, memory (default: all)")
            .offer(among("arithmetic tensor memory"));
        options.text("--inject", "bit|nan", burn.inject,
                     "Corrupt one value in each launch, to see that it is caught");
      });
  command.footer =
      "The exit status is 1 for any wrong result, and otherwise 2 if a device did no work. No "
      "setting\n"
      "of a device is changed.";
  return command;
}

}  // namespace

Command devices_command() {
  auto command = command_of<devices::CardOptions>(
      "devices", "List the CPU, GPUs and compilers, measure their speed, or test them under load",
      [](Options& options, devices::CardOptions& card) {
        options
            .text("architecture", "sm_NN", card.architecture,
                  "Describe a card that is not here instead")
            .offer(model_choices);
        options.whole_number("--sms", card.sms, 1, 1000000,
                             "How many streaming multiprocessors (SMs) it has");
        options.amount("--mhz", card.mhz, "Its boost clock");
        options.flag("--geforce", card.geforce,
                     "It is a GeForce, whose tensor cores add in binary32 at half the rate");
      });
  command.subcommands = {bench_command(), burn_command()};
  command.footer = R"(Examples:
  ulpscope devices
  ulpscope devices sm_75 --sms 40 --mhz 1590
  ulpscope devices bench
  ulpscope devices burn --seconds 600)";
  return command;
}

}  // namespace ulpscope
