#include "src/program/routine/run/exact_run.h"

#include <cmath>

#include "reference/measures.h"
#include "src/program/routine/run/lazy_numbers.h"

namespace ulpscope::routine {
namespace {

std::vector<std::uint64_t> blocks_that_write(const Reading& reading, const LaunchData& data,
                                             const AccessReport& accesses,
                                             std::span<const Element> wanted) {
  std::set<std::uint64_t> blocks{0};
  for (const Element& element : wanted) {
    if (accesses.has_written(reading.interface.quantities[element.quantity], element.index)) {
      blocks.insert(accesses.writer_of(reading, element).thread / data.block.count());
    }
  }
  return {blocks.begin(), blocks.end()};
}

ExactOutput output_for(BoundedNumbers& numbers, ir::Number number, const Format& format) {
  const Computed& computed = numbers.at(number);
  const auto [low, high] = numbers.intervals().ends_of(number);
  ExactOutput output{numbers.value_to_classify(number), 0, computed.rounding_error,
                     computed.has_met_nan, number};
  if (!numbers.intervals().is_exact(number) && output.value.is_finite()) {
    output.width = scaled_difference(low, high) + std::ldexp(std::abs(computed.value), -120);
    // What is left where terms cancel exactly must be far below anything that rounding could give.
    const double scale = std::isfinite(computed.rounding_error) ? computed.rounding_error : 0x1p-40;
    if (output.width > std::ldexp(std::abs(computed.value), -format.precision - 30) +
                           std::ldexp(std::min(scale, 1.0), -60)) {
      throw NeedsMoreBits{};
    }
    output.value = low.negative != high.negative ? Real::zero() : output.value;
  }
  return output;
}

}  // namespace

ExactRun::ExactRun(const Reading& reading, const LaunchData& data, const AccessReport& accesses,
                   std::span<const Element> wanted, bool is_sample, std::uint64_t order) {
  for (const long bits : {192, 768, 3072}) {
    try {
      numbers = std::make_unique<BoundedNumbers>(bits);
      attempt(reading, data, accesses, wanted, is_sample, order);
      stop.reset();
      return;
    } catch (const NeedsMoreBits&) {
      stop = {ir::Remark::Kind::too_long, {}, fmt::format("more than {} bits", bits)};
      if (numbers->size() * bits > BoundedNumbers::most_values * 32) {
        return;
      }
      continue;
    } catch (const ir::Remark& remark) {
      stop = remark;
    } catch (const UnsetUse& use) {
      unset = use;
    } catch (const ptx::ThreadFault& fault) {
      stop = {ir::Remark::Kind::unsupported,
              {fault.facts.line.file, fault.facts.line.line},
              "a thread that fails only in real arithmetic"};
    } catch (const ptx::TooMuchWork&) {
      stop = {ir::Remark::Kind::unsupported, {}, "a loop that ends only because of rounding"};
    }
    return;
  }
}

void ExactRun::attempt(const Reading& reading, LaunchData data, const AccessReport& accesses,
                       std::span<const Element> wanted, bool is_sample, std::uint64_t order) {
  const auto& quantities = reading.interface.quantities;
  LazyNumbers lazy(reading.instructions.functions.front().instructions, *numbers);
  Tracer tracer(reading.as_written, reading.instructions, lazy);
  for (const auto& [quantity, index] : is_sample ? wanted : std::span<const Element>{}) {
    tracer.watched.emplace(quantities[quantity].argument,
                           quantities[quantity].start + quantities[quantity].offset_of(index));
  }
  const auto blocks = is_sample && !accesses.are_blocks_linked
                          ? blocks_that_write(reading, data, accesses, wanted)
                          : std::vector<std::uint64_t>{};
  PreparedLaunch prepared(reading.interface, data);
  prepared.launch.order = order;
  prepared.launch.limit = std::chrono::hours(24);  // The work is limited instead.
  // A product of matrices takes many more steps here.
  reading.as_written.run(prepared.launch, {&tracer, blocks, 16 * accesses.work + (1 << 26)});
  std::vector<ExactOutput> found;
  for (const Element& element : wanted) {
    const Quantity& quantity = quantities[element.quantity];
    const Format& format = quantity.format_of(element.index);
    const std::size_t bytes = format.storage_bytes();
    const auto word = tracer.word_at(prepared.launch, quantity.argument,
                                     quantity.start + quantity.offset_of(element.index), bytes);
    if (const auto read = tracer.unset_in(word, bytes)) {
      const Access writer = accesses.has_written(quantity, element.index)
                                ? accesses.writer_of(reading, element)
                                : Access{};
      throw UnsetUse{*read, writer.line, writer.thread / data.block.count(),
                     writer.thread % data.block.count()};
    }
    found.push_back(
        format.is_integer()
            ? ExactOutput{decode(format, tracer.bits_of(word, bytes))}
            : output_for(*numbers, lazy.worked_out(tracer.number_in(word, format)), format));
  }
  outputs = std::move(found);
  from_bits = tracer.from_bits();
  has_run = std::move(tracer.has_run);
}

}  // namespace ulpscope::routine
