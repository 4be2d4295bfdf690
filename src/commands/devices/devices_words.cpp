#include "src/commands/devices/devices_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/commands/common/findings.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope::devices {
namespace {

/// Three or four significant digits.
std::string digits(double value) {
  return fmt::format("{:.{}f}", value,
                     value >= 999.95 || value == 0 ? 0
                     : value >= 9.995              ? 1
                     : value >= 0.9995             ? 2
                                                   : 3);
}

std::string gibibytes(std::uint64_t bytes) {
  return digits(static_cast<double>(bytes) / (1 << 30)) + " GiB";
}

std::string operations(double per_second, const std::optional<std::string>& format,
                       bool is_tera = true) {
  return fmt::format("{} {}{}", digits(per_second / (is_tera ? 1e12 : 1e9)), is_tera ? "T" : "G",
                     format.value_or("").starts_with('i') ? "OPS" : "FLOPS");
}

std::string bandwidth(double per_second) { return digits(per_second / 1e9) + " GB/s"; }

bool is_cpu(const Device& device) { return device.kind == "cpu" || device.type == "cpu"; }

std::string unit_name(const Device& device) {
  return device.kind == "cpu" ? "core" : device.kind == "cuda" ? "SM" : "compute unit";
}

DeviceParts line(const std::string& text) { return {text}; }

DeviceParts operator+(DeviceParts first, const DeviceParts& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

DeviceParts unless_empty(const Rows& table) {
  return table.rows.size() > 1 ? DeviceParts{table} : DeviceParts{};
}

DeviceParts specification(const Device& device) {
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
    return gibibytes(bytes) + (device.memory_bytes_per_second
                                   ? " at " + bandwidth(*device.memory_bytes_per_second)
                                   : "");
  });
  add(device.ecc, [](bool is_on) { return is_on ? "ECC on" : "ECC off"; });
  const auto first = line(join(std::exchange(facts, {}), "; "));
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
  return first + line(join(facts, "; ")) + line("formats: " + join(device.formats, " "));
}

DeviceParts peak_table(const Device& device) {
  const bool has_sparse = std::ranges::any_of(
      device.peaks, [](const Peak& peak) { return peak.sparse_tera_ops.has_value(); });
  Rows table{"<<>>"};
  table.add({"peak", fmt::format("{}s x operations a clock x clock", unit_name(device)), "dense",
             has_sparse ? "2:4 sparse" : ""});
  for (const Peak& peak : device.peaks) {
    const bool is_tensor = peak.unit == "tensor";
    table.add({peak.format + (is_tensor ? " tensor" : ""),
               fmt::format("{} x {} x {:g} MHz", device.compute_units,
                           is_tensor ? with_commas(peak.per_clock)
                                     : fmt::format("{} lanes x 2", peak.per_clock / 2),
                           device.mhz),
               operations(peak.dense_tera_ops * 1e12, peak.format, !is_cpu(device)),
               peak.sparse_tera_ops ? operations(*peak.sparse_tera_ops * 1e12, peak.format) : ""});
  }
  return unless_empty(table);
}

/// A row for each `row_of`, and a column for each `column_of`, in the order of their first items.
template <class Item, class RowOf, class ColumnOf, class Cell>
DeviceParts grid(const std::string& corner, const std::vector<Item>& items, RowOf row_of,
                 ColumnOf column_of, Cell cell) {
  std::vector<std::vector<std::string>> rows{{corner}};
  for (const Item& item : items) {
    const auto column =
        static_cast<std::size_t>(std::ranges::find(rows[0], column_of(item)) - rows[0].begin());
    rows[0].resize(std::max(rows[0].size(), column + 1), column_of(item));
    const auto found = std::ranges::find(rows.begin() + 1, rows.end(), row_of(item),
                                         [](const auto& row) { return row[0]; });
    auto& row = found != rows.end() ? *found : rows.emplace_back(1, row_of(item));
    row.resize(std::max(row.size(), column + 1));
    row[column] = cell(item);
  }
  return unless_empty({std::string(rows[0].size(), '<'), rows});
}

DeviceParts claim_table(const std::vector<Claim>& claims) {
  return grid(
      "claims / does", claims, [](const Claim& one) { return one.claim; },
      [](const Claim& one) { return one.format; },
      [](const Claim& one) {
        return fmt::format("{} / {}", one.claimed ? "yes" : "no",
                           !one.observed   ? "not tried"
                           : *one.observed ? "yes"
                           : one.claimed   ? "NO"
                                           : "no");
      });
}

DeviceParts measurement_tables(const Device& device, const std::vector<Measurement>& measurements) {
  Rows table{"<>>>>>>><"};
  const bool has_products = std::ranges::count(measurements, "matmul", &Measurement::test) != 0;
  table.add(
      {"test", "median", "peak", "of it", "noise", "MHz", has_products ? "sustained" : "",
       has_products ? "error" : "",
       std::ranges::any_of(
           measurements, [](const Measurement& one) { return one.conditions.throttled_share > 0; })
           ? "throttled by"
           : ""});
  std::vector<Measurement> by_mode;
  for (const Measurement& one : measurements) {
    if (one.mode) {
      by_mode.push_back(one);
      continue;
    }
    const auto rate = [&](double value) {
      return one.counts == "bytes" ? bandwidth(value)
                                   : operations(value, one.format, !is_cpu(device));
    };
    const auto throttling =
        join(one.conditions.throttling.value_or(std::vector<std::string>{}), ", ");
    table.add({one.test + " " + one.format.value_or(""), rate(one.rate),
               one.peak ? rate(*one.peak) : "",
               one.peak ? fmt::format("{:.0f}%", 100 * one.rate / *one.peak) : "",
               fmt::format("{:.1f}%", 100 * one.noise),
               one.conditions.mhz ? fmt::format("{:.0f}", *one.conditions.mhz) : "",
               one.sustained ? rate(*one.sustained) : "",
               one.relative_error ? fmt::format("{:.1e}", *one.relative_error) : "",
               !one.verified ? "WRONG RESULTS" : throttling});
  }
  const auto modes = grid(
      "f32", by_mode, [](const Measurement& one) { return one.test; },
      [](const Measurement& one) { return one.mode.value_or(""); },
      [](const Measurement& one) {
        return fmt::format("{} ({})", digits(one.rate / 1e9),
                           describe_ulps(one.max_ulp_error.value_or(0)));
      });
  return unless_empty(table) +
         (has_products ? line("matmul is cuBLASLt in bursts, and sustained with no rests. Its "
                              "error is relative, and comes from rounding f32 operands to the "
                              "format as well as from the sums.")
                       : DeviceParts{}) +
         (modes.empty() ? modes
                        : line(fmt::format("What each mode buys: billions of results a second{} "
                                           "(largest ULP error in a sample of [1.25, 3))",
                                           device.kind == "cpu" ? " on one core" : "")) +
                              modes);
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

DeviceParts burn_table(const Device& device, const Burn& burn) {
  Rows table{"<>>>>"};
  table.add({"load", "seconds", "checked", "rate", "errors"});
  for (const LoadReport& report : burn.loads) {
    const bool is_memory = report.load == "memory";
    const double rate = report.seconds > 0 ? report.work / report.seconds : 0;
    table.add({report.load + " " +
                   (is_memory ? gibibytes(burn.memory_bytes) : report.format.value_or("")),
               fmt::format("{:.1f}", report.seconds),
               fmt::format("{:.2e} {}", report.work, is_memory ? "bytes" : "operations"),
               is_memory ? bandwidth(2 * rate) : operations(rate, report.format, !is_cpu(device)),
               with_commas(report.errors)});
  }
  return unless_empty(table) +
         line(fmt::format("{:.1f} s; {}", burn.seconds, describe_conditions(burn.conditions)));
}

}  // namespace

std::string device_heading(const Device& device) {
  return fmt::format(
      "{}: {}{}", device.target, device.name,
      device.origin == "modelled" ? " that is not here (from published rates, not measured)" : "");
}

DeviceParts parts_of(const Device& device) {
  if (device.burn) {
    return burn_table(device, *device.burn);
  }
  return (device.measurements ? measurement_tables(device, *device.measurements)
                              : specification(device) + peak_table(device)) +
         claim_table(device.claims.value_or(std::vector<Claim>{})) +
         DeviceParts(device.notes.begin(), device.notes.end());
}

}  // namespace ulpscope::devices
