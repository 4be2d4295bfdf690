#include <algorithm>
#include <cstdio>

#include "device/ptx/collectives.h"
#include "support/error.h"
#include "support/text.h"

// After the PTX ISA, 9.7.14. A matrix is spread over a warp in tiles of 8 rows. Lane 4g + t holds
// row g of a tile. Of that row, it holds word t of each four in A and in B transposed, and the
// elements 2t and 2t + 1 in C. PTX states this for mma. It leaves the layout of wmma open, so that
// one serves there too.
namespace ulpscope::ptx {
namespace {

/// Null unless the tensor cores take the type.
const Format* format_in_matrix(const Type& type) {
  if (type.format != nullptr || type.width != 8) {
    return type.format;
  }
  return type.is_signed ? &i8 : &u8;
}

class MatrixInstruction {
 public:
  MatrixInstruction(OperandReader& reader, const std::string& opcode, const OperandList& operands)
      : reader_(reader), build_(reader.build), operands_(operands), words_(split(opcode, ".")) {
    for (const auto& word : words_) {
      std::sscanf(word.c_str(), "m%2dn%2dk%2d", &rows_, &columns_, &length_);
      if (const auto type = find_type(word)) {
        types_.push_back(*type);
      }
    }
    if (types_.empty() || types_[0].width < 8 || rows_ < 8 || columns_ < 8 || has("sp") ||
        has("sp::ordered_metadata") || has("block_scale")) {
      throw Error("this form of it");
    }
    rounding_ = step_for(opcode).rounding;
    group_ = op("shr", reader_.lane(), 2);
    quarter_ = op("and", reader_.lane(), 3);
  }

  void lower(bool is_as_written) {
    if (words_[0] == "ldmatrix") {
      load_from_rows();
    } else if (has("load") || has("store")) {
      move_fragment(has("store"));
    } else {
      multiply(is_as_written);
    }
  }

 private:
  using Registers = std::vector<Register>;

  bool has(std::string_view word) const { return std::ranges::count(words_, word) != 0; }
  Register op(const std::string& name, Register value, int number) {
    return build_.compute(name, word32, {value, reader_.number(number)});
  }
  const OperandList& list(std::size_t position) const {
    require(position < operands_.size() && operands_[position].kind == Operand::Kind::list);
    return operands_[position].elements;
  }
  void wait_for_warp() { build_.append({.op = "warp.sync", .in = {whole_warp(reader_)}}); }

  static int per_word(const Type& type) { return std::max(1, 32 / type.width); }

  Registers elements_in(const Registers& words, const Type& type) {
    Registers elements;
    for (const Register word : words) {
      for (int index = 0; index < per_word(type); ++index) {
        elements.push_back(type.width < 32 ? build_.part_of(word, index, type.width) : word);
      }
    }
    return elements;
  }

  Registers words_at(std::size_t position, const Type& type) {
    Registers words;
    for (const Operand& operand : list(position)) {
      words.push_back(build_.resized(reader_.value(operand, type), type.is_wide()));
    }
    return words;
  }

  /// A fragment may have more registers than its elements need, and then repeats them.
  void give(const Registers& elements, const Type& type) {
    require(!elements.empty() && elements.size() % per_word(type) == 0);
    auto next = elements.begin();
    for (const Operand& operand : list(0)) {
      const Registers parts(next, next + per_word(type));
      build_.assign(reader_.destination(operand, type),
                    parts.size() == 1 ? parts[0] : build_.joined(parts, type.width));
      next = next + per_word(type) == elements.end() ? elements.begin() : next + per_word(type);
    }
  }

  Register moved_by(Register base, Register count, int bytes) {
    return build_.compute(
        "add", word64, {base, build_.compute("mul.wide", word32, {count, reader_.number(bytes)})});
  }

  void load_from_rows() {
    require(operands_.size() == 2 && types_[0].width == 16 && rows_ == 8 && columns_ == 8);
    const auto [base, offset] = reader_.address(operands_[1]);
    Registers elements;
    for (int matrix = 0; matrix < std::ssize(list(0)); ++matrix) {
      for (const int half : {0, 1}) {
        const Register along = op("add", op("shl", quarter_, 1), half);
        const Register row = op("add", has("trans") ? along : group_, 8 * matrix);
        const Register start = shuffled(reader_, whole_warp(reader_), base, row, true);
        elements.push_back(
            build_.result_of({.op = "load",
                              .type = {16},
                              .in = {moved_by(start, has("trans") ? group_ : along, 2)},
                              .number = offset}));
      }
    }
    wait_for_warp();
    give(elements, types_[0]);
  }

  /// The row and the column of each element that this lane holds, in the order of its registers.
  std::vector<std::pair<Register, Register>> places_in_fragment(const Type& type) {
    std::vector<std::pair<Register, Register>> places;
    const int run = has("a") || has("b") ? per_word(type) : 2;
    const auto add_run = [&](int tile, int chunk) {
      for (int index = 0; index < run; ++index) {
        places.emplace_back(op("add", group_, 8 * tile),
                            op("add", op("mul.lo", quarter_, run), 4 * run * chunk + index));
      }
    };
    const int chunks = (has("a") || has("b") ? length_ : columns_) / (4 * run);
    const int tiles = (has("b") ? columns_ : rows_) / 8;
    for (int index = 0; index < chunks * tiles; ++index) {
      if (has("b")) {
        add_run(index / chunks, index % chunks);
      } else {
        add_run(index % tiles, index / tiles);
      }
    }
    return places;
  }

  void move_fragment(bool is_store) {
    require(operands_.size() >= 2);
    const Type& type = types_[0];
    const auto [base, offset] = reader_.address(operands_[is_store ? 0 : 1]);
    // The places in B are those of its transpose.
    const bool rows_are_lines = has("row") != has("b");
    const int usual_stride =
        has("row") ? (has("a") ? length_ : columns_) : (has("b") ? length_ : rows_);
    const Register stride =
        operands_.size() > 2 ? reader_.value(operands_[2], word32) : reader_.number(usual_stride);
    const auto places = places_in_fragment(type);
    Registers elements = is_store ? elements_in(words_at(1, type), type) : Registers{};
    require(!is_store || elements.size() == places.size());
    wait_for_warp();
    for (std::size_t index = 0; index < places.size(); ++index) {
      const auto [row, column] = places[index];
      const Register line =
          build_.compute("mul.lo", word32, {rows_are_lines ? row : column, stride});
      const Register place = build_.compute("add", word32, {line, rows_are_lines ? column : row});
      Step access{.op = is_store ? "store" : "load",
                  .type = {type.width},
                  .in = {moved_by(base, place, type.width / 8)},
                  .number = offset};
      if (is_store) {
        access.in.push_back(elements[index]);
        build_.append(access);
      } else {
        elements.push_back(build_.result_of(access));
      }
    }
    wait_for_warp();
    if (!is_store) {
      give(elements, type);
    }
  }

  /// One whole row of A or column of B, which the four lanes from `4 * group` hold.
  Registers gathered(const Registers& words, int first, int step, Register group,
                     const Type& type) {
    Registers line;
    for (int chunk = 0; chunk < length_ / (4 * per_word(type)); ++chunk) {
      require(first + chunk * step < std::ssize(words));
      for (int quarter = 0; quarter < 4; ++quarter) {
        line.push_back(shuffled(reader_, whole_warp(reader_), words[first + chunk * step],
                                op("add", op("shl", group, 2), quarter), type.is_wide()));
      }
    }
    return line;
  }

  Registers widened(Registers elements, Type from, const Type& to) {
    from.format = from.format == &tf32 ? &f32 : from.format;
    for (Register& element : elements) {
      element = from == to
                    ? element
                    : build_.compute({.op = "cvt", .type = to, .from = from, .in = {element}});
    }
    return elements;
  }

  Register sum_as_written(const Registers& a, const Registers& b, Register c, const Type& input,
                          const Type& output) {
    const Type wide = output.width == 16 ? *find_type("f32") : output;
    const Registers left = widened(elements_in(a, input), input, wide);
    const Registers right = widened(elements_in(b, input), input, wide);
    Register sum = widened({c}, output, wide)[0];
    for (std::size_t index = 0; index < left.size(); ++index) {
      const Register product = build_.compute(wide.format != nullptr ? "mul" : "mul.lo", wide,
                                              {left[index], right[index]});
      sum = build_.compute("add", wide, {sum, product});
    }
    return widened({sum}, wide, output)[0];
  }

  void multiply(bool is_as_written) {
    // wmma leaves out the type of binary16 operands.
    const Type input = types_.size() == 2 ? *find_type("f16") : types_.at(types_.size() / 4);
    const Type& output = types_[0];
    if (output != types_.back() ||
        (types_.size() != 2 && (types_.size() != 4 || types_[2] != input)) ||
        format_in_matrix(input) == nullptr || length_ < 4 * per_word(input) ||
        (has("satfinite") && is_as_written)) {
      throw Error("this form of it");
    }
    const Registers a = words_at(1, input);
    const Registers b = words_at(2, input);
    const Registers c = elements_in(words_at(3, output), output);
    require(std::ssize(c) * 32 == rows_ * columns_);
    std::vector<Registers> rows;
    for (int tile = 0; tile < rows_ / 8; ++tile) {
      rows.push_back(gathered(a, tile, rows_ / 8, group_, input));
    }
    build_.is_of_matrix_product = true;
    Registers d(c.size());
    for (int column = 0; column < columns_ / 4; ++column) {
      const Registers line = gathered(b, column / 2 * (length_ / (4 * per_word(input))), 1,
                                      op("add", op("shl", quarter_, 1), column % 2), input);
      for (std::size_t tile = 0; tile < rows.size(); ++tile) {
        const auto place = 2 * (column / 2 * rows.size() + tile) + column % 2;
        Step dot{.op = "dot",
                 .type = output,
                 .from = input,
                 .rounding = rounding_,
                 .saturates = has("satfinite"),
                 .in = rows[tile]};
        dot.from.format = format_in_matrix(input);
        dot.in.insert(dot.in.end(), line.begin(), line.end());
        dot.in.push_back(c[place]);
        d[place] = is_as_written ? sum_as_written(rows[tile], line, c[place], input, output)
                                 : build_.result_of(dot);
      }
    }
    build_.is_of_matrix_product = false;
    give(d, output);
  }

  OperandReader& reader_;
  Builder& build_;
  const OperandList& operands_;
  std::vector<std::string> words_;
  std::vector<Type> types_;
  int rows_ = 0;
  int columns_ = 0;
  int length_ = 0;
  Rounding rounding_ = Rounding::nearest;
  Register group_ = no_register;
  Register quarter_ = no_register;
};

}  // namespace

bool lower_matrix_instruction(OperandReader& reader, const std::string& opcode,
                              const OperandList& operands, bool is_as_written) {
  if (!opcode.starts_with("mma.") && !opcode.starts_with("wmma.") &&
      !opcode.starts_with("ldmatrix.")) {
    return false;
  }
  MatrixInstruction(reader, opcode, operands).lower(is_as_written);
  return true;
}

}  // namespace ulpscope::ptx
