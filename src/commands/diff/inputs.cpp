#include "src/commands/diff/inputs.h"

#include <algorithm>
#include <set>

#include "src/commands/diff/texts.h"

namespace ulpscope::diff {
namespace {

/// The format of all the file's floating-point arrays or, if it has none, of all its integer
/// arrays. Null if they do not share one.
const Format* only_format(const ArrayFile& file) {
  std::array<std::set<const Format*>, 2> formats;
  for (const auto& array : file.arrays) {
    if (array.format != nullptr && !array.holds_strings) {
      formats[array.format->is_integer() ? 1 : 0].insert(array.format);
    }
  }
  const auto& chosen = formats[formats[0].empty() ? 1 : 0];
  return chosen.size() == 1 ? *chosen.begin() : nullptr;
}

bool any_printing(const ArrayFile& file, bool (*test)(const Printing&)) {
  return std::ranges::any_of(file.arrays, [&](const Array& array) {
    return array.printing && *array.format == f64 && test(*array.printing);
  });
}

class Input {
 public:
  Input(const std::string& path, const std::optional<ArrayFile>& held, ReadOptions options,
        unsigned threads, Progress& progress)
      : options_(std::move(options)) {
    if (held) {
      file = *held;
      return;
    }
    source_.emplace(path);
    options_.threads = threads;
    options_.progress = &progress;
    options_.keeps_empty_rows = true;
    options_.tabs_are_blanks = options_.container == Container::log;
    is_typed_ = source_->is_typed(options_);
    if (is_typed_) {
      read();
    }
  }

  ArrayFile file;

  bool is_text() const { return source_ && source_->container(options_) >= Container::table; }
  const Format* own_format() const { return is_typed_ ? only_format(file) : nullptr; }

  void read_if_untyped(const Format* implied) {
    if (!is_typed_) {
      const bool takes_it =
          options_.format == nullptr && implied != nullptr && !(is_text() && implied->is_integer());
      options_.format = takes_it ? implied : options_.format;
      read();
    }
  }

  void read_in(const Format* format) {
    options_.format = format;
    read();
  }

  void read_as_log() {
    if (file.is_text() && !file.words) {
      options_.container = Container::log;
      read();
    }
  }

  /// Records with no shape of their own are taken to be stored as their partner is.
  void follow_order_of(const Input& partner) {
    if (file.container == Container::fortran && !options_.shape && !options_.column_major) {
      const bool column_major = std::ranges::any_of(partner.file.arrays, &Array::column_major);
      std::ranges::for_each(file.arrays,
                            [&](Array& record) { record.column_major = column_major; });
    }
  }

 private:
  void read() { file = source_->read(options_); }

  std::optional<ArraySource> source_;  // Absent for arrays in memory.
  ReadOptions options_;
  bool is_typed_ = true;
};

/// Whether the log is the table's count of numbers and nothing else. Fortran's list-directed output
/// is like that, and its lines may break anywhere.
bool is_only_numbers(const ArrayFile& log, const ArrayFile& table) {
  const auto matrix = as_one_array(table);
  if (!matrix || matrix->values() != log.arrays.front().values()) {
    return false;
  }
  for (const auto next = log.words->read(); const auto token = next();) {
    if (!token->is_number) {
      return false;
    }
  }
  return true;
}

/// Whether both files are to be read as logs. Words can be compared only if both are read alike.
bool are_logs(const ArrayFile& a, const ArrayFile& b) {
  if (!a.is_text() || !b.is_text()) {
    return false;
  }
  if (a.words.has_value() != b.words.has_value()) {
    return !(a.words ? is_only_numbers(a, b) : is_only_numbers(b, a));
  }
  return a.words.has_value();
}

}  // namespace

bool exceeds_binary64(const ArrayFile& file) {
  return any_printing(file, [](const Printing& printing) { return printing.exceeds_binary64; });
}

Inputs read_inputs(const DiffFiles& files, const Options& options, Progress& progress) {
  Input a(files.a, options.held.a, options.reading[0], options.threads, progress);
  Input b(files.b, options.held.b, options.reading[1], options.threads, progress);
  const Format* implied = a.own_format() != nullptr ? a.own_format() : b.own_format();
  a.read_if_untyped(implied);
  b.read_if_untyped(implied);
  const bool as_logs = are_logs(a.file, b.file);
  if (as_logs) {
    a.read_as_log();
    b.read_as_log();
  }
  const bool needs_all_digits = options.reading[0].format == nullptr &&
                                (exceeds_binary64(a.file) || exceeds_binary64(b.file));
  const auto finish_reading = [&](Input& input, const Input& partner) {
    if (as_logs) {
      input.read_as_log();
    }
    const auto has_long_integers = [](const Printing& printing) {
      return printing.has_long_integers;
    };
    if ((needs_all_digits && input.file.is_text()) ||
        (!as_logs && any_printing(input.file, has_long_integers))) {
      input.read_in(&f128);
    }
    input.follow_order_of(partner);
  };
  finish_reading(a, b);
  finish_reading(b, a);
  Inputs inputs;
  if (files.noise) {
    Input noise(*files.noise, options.held.noise, options.reading[0], options.threads, progress);
    noise.read_if_untyped(implied);
    finish_reading(noise, a);
    inputs.noise = std::move(noise.file);
  }
  if (files.ref) {
    Input ref(*files.ref, options.held.ref, options.reading[0], options.threads, progress);
    if (ref.is_text()) {
      ref.read_in(nullptr);
    } else {
      ref.read_if_untyped(implied);
    }
    finish_reading(ref, a);
    if (any_printing(ref.file, [](const Printing& printing) { return printing.digits > 19; })) {
      ref.read_in(&f128);
    }
    inputs.ref = std::move(ref.file);
  }
  inputs.a = std::move(a.file);
  inputs.b = std::move(b.file);
  align_texts(inputs, options);
  return inputs;
}

}  // namespace ulpscope::diff
