#include "src/commands/devices/device_blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

/// Three or four significant digits.
std::string digits(double value) {
  int decimals = 0;
  for (const double limit : {999.95, 9.995, 0.9995}) {
    decimals += value != 0 && value < limit ? 1 : 0;
  }
  return fmt::format("{:.{}f}", value, decimals);
}

std::string gibibytes(std::uint64_t bytes) {
  return digits(static_cast<double>(bytes) / (1 << 30)) + " GiB";
}

std::string bandwidth(double per_second) { return digits(per_second / 1e9) + " GB/s"; }

bool is_cpu(const Device& device) { return device.kind == "cpu" || device.type == "cpu"; }

std::string unit_name(const Device& device) {
  if (device.kind == "cpu") {
    return "core";
  }
  return device.kind == "cuda" ? "SM" : "compute unit";
}

std::vector<std::string> specification(const Device& device) {
  std::vector<std::string> facts;
  const auto add = [&](const auto& value, const auto& describe) {
    if (value) {
      facts.push_back(describe(*value));
    }
  };
  add(device.capability, [&](const auto& name) {
    return (device.kind == "cuda" ? "compute capability " : "") + name;
  });
  add(device.platform, [](const auto& name) { return name; });
  add(device.type, [](const auto& name) { return "type " + name; });
  add(device.driver, [](const auto& name) { return "driver " + name; });
  add(device.memory_bytes, [&](auto bytes) {
    return gibibytes(bytes) + " of memory" +
           (device.memory_bytes_per_second ? " at " + bandwidth(*device.memory_bytes_per_second)
                                           : "");
  });
  add(device.ecc, [](bool is_on) { return is_on ? "ECC on" : "ECC off"; });
  const auto first = join(std::exchange(facts, {}), "; ");
  facts.push_back(
      fmt::format("{} at {:g} MHz", counted(device.compute_units, unit_name(device)), device.mhz));
  add(device.lanes, [&](auto lanes) {
    return fmt::format("{} f32 lanes each, {} in all", lanes,
                       with_commas(lanes * device.compute_units));
  });
  add(device.warp_size, [](auto size) { return fmt::format("warp size {}", size); });
  add(device.resident_threads, [&](auto threads) {
    return fmt::format("at most {} ({} x {})", counted(threads, "resident thread"),
                       device.compute_units,
                       with_commas(threads / std::max<std::uint64_t>(device.compute_units, 1)));
  });
  return {first, join(facts, "; "), "formats: " + join(device.formats, " ")};
}

/// Stands in for the table of peaks.
Statement main_peaks(const Device& device) {
  std::vector<std::string> peaks;
  for (const Peak& peak : device.peaks) {
    if (peak.unit == "lanes") {
      peaks.push_back(operations(peak.dense_tera_ops * 1e12, peak.format, !is_cpu(device)) +
                      " in " + peak.format);
    }
  }
  return {Tone::plain, peaks.empty() ? "" : "peak speed: " + listed(peaks), {}, {}, Shown::brief};
}

Sheet peak_table(const Device& device) {
  Sheet table{"",
              "<<>>",
              {"Format", fmt::format("{}s x operations a clock x clock", unit_name(device)),
               "Peak speed", "With 2:4 sparsity"}};
  for (const Peak& peak : device.peaks) {
    const bool is_tensor = peak.unit == "tensor";
    table.rows.push_back(
        {peak.format + (is_tensor ? " tensor" : ""),
         fmt::format("{} x {} x {:g} MHz", device.compute_units,
                     is_tensor ? with_commas(peak.per_clock)
                               : fmt::format("{} lanes x 2", peak.per_clock / 2),
                     device.mhz),
         operations(peak.dense_tera_ops * 1e12, peak.format, !is_cpu(device)),
         peak.sparse_tera_ops ? operations(*peak.sparse_tera_ops * 1e12, peak.format) : ""});
  }
  table.drop_empty_columns();
  return table;
}

/// Fills the cell where a row and a column meet, and adds either if it is new.
void put(Sheet& grid, const std::string& row_name, const std::string& column_name, Cell cell) {
  add_once(grid.header, column_name);
  grid.alignments.resize(grid.header.size(), '<');
  auto row = std::ranges::find(grid.rows, row_name, [](const auto& one) { return one[0].text; });
  if (row == grid.rows.end()) {
    row = grid.rows.insert(row, std::vector<Cell>{row_name});
  }
  row->resize(grid.header.size(), "");
  row->begin()[std::ranges::find(grid.header, column_name) - grid.header.begin()] = std::move(cell);
}

Cell claim_cell(const Claim& claim) {
  const std::string claimed = claim.claimed ? "yes / " : "no / ";
  if (!claim.observed) {
    return claimed + "not tried";
  }
  if (claim.claimed && !*claim.observed) {
    return {claimed + "NO", Tone::bad};
  }
  return claimed + (*claim.observed ? "yes" : "no");
}

Sheet claim_table(const std::vector<Claim>& claims) {
  Sheet table{"", "<", {"Claimed / seen in tests"}};
  for (const Claim& claim : claims) {
    put(table, claim.claim, claim.format, claim_cell(claim));
  }
  return table;
}

Sheet mode_table(const Device& device, const std::vector<Measurement>& measurements) {
  Sheet table{"", "<", {"Function in f32"}};
  for (const Measurement& one : measurements) {
    if (one.mode) {
      put(table, one.test, *one.mode,
          fmt::format("{} ({})", digits(one.rate / 1e9),
                      describe_ulps(one.max_ulp_error.value_or(0))));
    }
  }
  table.note = fmt::format(
      "Billions of results a second{} in each compiler mode. In brackets is the largest error in a "
      "sample from 1.25 to 3, in ULPs (steps between neighbouring numbers).",
      device.kind == "cpu" ? " on one core" : "");
  return table;
}

Sheet rate_table(const Device& device, const std::vector<Measurement>& measurements) {
  const bool is_throttled = std::ranges::any_of(
      measurements, [](const Measurement& one) { return one.conditions.throttled_share > 0; });
  Sheet table{"",
              "<>>>>>>><",
              {"Test", "Speed", "Peak", "Share", "Noise", "MHz", "Sustained", "Error",
               is_throttled ? "Throttled by" : ""}};
  for (const Measurement& one : measurements) {
    if (one.mode) {
      continue;
    }
    const auto rate = [&](double value) {
      return one.counts == "bytes" ? bandwidth(value)
                                   : operations(value, one.format, !is_cpu(device));
    };
    const auto throttling =
        join(one.conditions.throttling.value_or(std::vector<std::string>{}), ", ");
    table.rows.push_back({one.test + " " + one.format.value_or(""), rate(one.rate),
                          one.peak ? rate(*one.peak) : "",
                          one.peak ? fmt::format("{:.0f}%", 100 * one.rate / *one.peak) : "",
                          fmt::format("{:.1f}%", 100 * one.noise),
                          one.conditions.mhz ? fmt::format("{:.0f}", *one.conditions.mhz) : "",
                          one.sustained ? rate(*one.sustained) : "",
                          one.relative_error ? fmt::format("{:.1e}", *one.relative_error) : "",
                          one.verified ? Cell(throttling) : Cell("WRONG RESULTS", Tone::bad)});
  }
  if (std::ranges::count(measurements, "matmul", &Measurement::test) != 0) {
    table.note =
        "matmul is a matrix product by cuBLASLt, timed in bursts and then sustained. Its relative "
        "error comes from rounding f32 operands to the format as well as from the sums.";
  }
  table.drop_empty_columns();
  return table;
}

std::string describe_conditions(const Conditions& seen) {
  std::vector<std::string> facts{seen.highest_celsius
                                     ? fmt::format("up to {:.0f} C", *seen.highest_celsius)
                                     : "no temperature sensor"};
  if (seen.highest_watts) {
    facts.push_back(fmt::format("up to {:.0f} W", *seen.highest_watts));
  }
  if (seen.mhz && seen.lowest_mhz) {
    facts.push_back(fmt::format("{:.0f} MHz, at the lowest {:.0f}", *seen.mhz, *seen.lowest_mhz));
  }
  if (seen.throttling) {
    facts.push_back(seen.throttling->empty() ? "not throttled"
                                             : fmt::format("throttled {:.0f}% of the time ({})",
                                                           100 * seen.throttled_share.value_or(0),
                                                           join(*seen.throttling, ", ")));
  }
  if (seen.ecc_corrected) {
    facts.push_back(counted(*seen.ecc_corrected, "corrected ECC error"));
  }
  return join(facts, "; ");
}

Sheet burn_table(const Device& device, const Burn& burn) {
  Sheet table{"", "<>>>>", {"Load", "Seconds", "Checked", "Speed", "Errors"}};
  for (const LoadReport& report : burn.loads) {
    const bool is_memory = report.load == "memory";
    const double rate = report.seconds > 0 ? report.work / report.seconds : 0;
    table.rows.push_back(
        {report.load + " " +
             (is_memory ? gibibytes(burn.memory_bytes) : report.format.value_or("")),
         fmt::format("{:.1f}", report.seconds),
         fmt::format("{:.2e} {}", report.work, is_memory ? "bytes" : "operations"),
         is_memory ? bandwidth(2 * rate) : operations(rate, report.format, !is_cpu(device)),
         Cell(with_commas(report.errors), report.errors > 0 ? Tone::bad : Tone::plain)});
  }
  return table;
}

}  // namespace

std::string operations(double per_second, const std::optional<std::string>& format, bool is_tera) {
  return fmt::format("{} {}{}", digits(per_second / (is_tera ? 1e12 : 1e9)), is_tera ? "T" : "G",
                     format.value_or("").starts_with('i') ? "OPS" : "FLOPS");
}

std::vector<Block> blocks_of(const Device& device, bool is_alone) {
  std::vector<Block> blocks;
  const auto add_lines = [&](const std::vector<std::string>& lines) {
    for (const auto& line : lines) {
      blocks.emplace_back(Statement{Tone::plain, line});
    }
  };
  const auto add_table = [&](Sheet table, bool is_wanted) {
    blocks.emplace_back(Section{"", {std::move(table)}, is_wanted ? Shown::open : Shown::detail});
  };
  const bool is_faulty = !findings_in(device).empty();
  if (const auto& burn = device.burn) {
    add_lines(
        {fmt::format("{:.1f} seconds; {}", burn->seconds, describe_conditions(burn->conditions))});
    add_table(burn_table(device, *burn), is_alone || is_faulty);
    return blocks;
  }
  if (device.measurements) {
    const auto rates = rate_table(device, *device.measurements);
    blocks = {rates};
    add_table(mode_table(device, *device.measurements), is_alone || rates.rows.empty());
  } else {
    add_lines(specification(device));
    add_table(peak_table(device), is_alone);
    if (!is_alone) {
      blocks.emplace_back(main_peaks(device));
    }
  }
  add_table(claim_table(device.claims.value_or(std::vector<Claim>{})), is_faulty);
  for (const auto& note : device.notes) {
    blocks.emplace_back(
        Statement{Tone::quiet, note, {}, {}, is_alone ? Shown::open : Shown::detail});
  }
  return blocks;
}

}  // namespace ulpscope::devices
