#include <algorithm>
#include <array>

#include "tests/diff/seeded/machine.h"

namespace ulpscope::test::seeded {
namespace {

Matrix matrix_product(Run& run) {
  Matrix c{run.pick({17, 24, 40}), run.pick({20, 33, 48})};
  const int depth = run.pick({32, 100, 256});
  const int style = run.pick({0, 1, 2, 3});  // Plain, positive, of uneven scale, or with a ReLU.
  Matrix a{c.rows, depth, run.normals(c.rows * depth, 1, style == 1 ? 2 : 0)};
  Matrix b{c.columns, depth, run.normals(c.columns * depth, 0.2, style == 1 ? 0.5 : 0)};
  for (Matrix* matrix : {&a, &b}) {
    for (int row = 0; style == 2 && row < matrix->rows; ++row) {
      const double scale = std::exp(1.5 * run.normal());
      for (int k = 0; k < depth; ++k) {
        (*matrix)(row, k) = run.store((*matrix)(row, k) * scale);
      }
    }
  }
  for (int i = 0; i < c.rows; ++i) {
    for (int j = 0; j < c.columns; ++j) {
      const bool is_short = run.has("last term lost") ||
                            (run.has("last column lacks a term") && j == c.columns - 1) ||
                            (run.has("last rows lack a term") && i >= (c.rows - 1) / 16 * 16);
      const double sum = run.dot(&a(i, 0), &b(j, 0), depth - (is_short ? 1 : 0));
      c(i, j) = style == 3 ? std::max(sum, 0.0) : sum;
    }
  }
  return c;
}

Matrix convolution(Run& run) {
  const int size = run.pick({20, 28});
  const int channels = run.pick({1, 4, 12});
  Matrix image{size * size, channels, run.normals(size * size * channels, 1, run.pick({0, 1}))};
  Numbers weights = run.normals(9 * channels, 0.3);
  if (run.has("kernel flipped")) {
    std::ranges::reverse(weights);
  }
  Matrix out{size, size};
  for (int place = 0; place < size * size; ++place) {
    Numbers patch;
    for (int tap = 0; tap < 9; ++tap) {
      const int y = place / size + tap / 3 - 1;
      const int x = place % size + tap % 3 - 1;
      const int source = std::clamp(y, 0, size - 1) * size + std::clamp(x, 0, size - 1);
      const bool is_read = (y >= 0 && y < size && x >= 0 && x < size) || run.has("edge repeated");
      for (int channel = 0; channel < channels; ++channel) {
        patch.push_back(is_read ? image(source, channel) : 0);
      }
    }
    out.values[place] = run.dot(patch.data(), weights.data(), 9 * channels);
  }
  return out;
}

Matrix heat_stencil(Run& run) {
  const int size = run.pick({20, 32});
  const int steps = run.pick({1, 10, 40});
  const int style = run.pick({0, 1, 2});  // Waves, a warm plate, or a narrow peak.
  const double phase = run.random.fraction();
  Matrix u{size, size};
  for (int place = 0; place < size * size; ++place) {
    const double x = place % size / (size - 1.0);
    const double y = (place - place % size) / (size * (size - 1.0));
    const double wave = std::sin(2 * M_PI * x) * std::cos(2 * M_PI * (y + phase));
    const double peak = std::exp(-90 * (std::pow(x - phase, 2) + std::pow(y - 0.5, 2)));
    u.values[place] = run.store(std::array{wave, 300 + 20 * wave, peak}[style]);
  }
  const double rate = run.has("constant is a float") ? 0.21F : run.r(0.21);
  for (int step = 0; step < steps + run.has("one step too many"); ++step) {
    Matrix next = u;
    Matrix& from = run.has("updated in place") ? next : u;
    for (int y = 1; y < size - 1 - run.has("last row not updated"); ++y) {
      for (int x = 1; x < size - 1; ++x) {
        const std::array terms{from(y - 1, x), from(y, x - 1), -4 * from(y, x), from(y, x + 1),
                               from(y + 1, x)};
        next(y, x) = run.store(run.mad(rate, run.sum(terms.data(), 5), from(y, x)));
      }
    }
    u = next;
  }
  return u;
}

Matrix row_means(Run& run) {
  Matrix out{run.pick({1, 8, 60}), 1};
  const int length = run.pick({3, 30, 60}) * 1000 / std::max(out.rows, 2);
  const double mean = run.pick({0, 1, 5});
  for (double& value : out.values) {
    const Numbers x = run.normals(length, 1, mean);
    const int taken = run.has("partial block lost") ? (length - 1) / 32 * 32 : length;
    value = run.div(run.sum(x.data(), taken - run.has("last term lost")),
                    length - run.has("divides by n - 1"));
  }
  return out;
}

Matrix softmax(Run& run) {
  Matrix out{run.pick({4, 24}), run.pick({50, 200, 600})};
  const double spread = run.pick({1, 3, 8});
  for (int row = 0; row < out.rows; ++row) {
    Numbers x = run.normals(out.columns, spread);
    const double top = std::ranges::max(x);
    for (double& value : x) {
      value = run.exp(std::max(run.r(value - top), run.has("exponent clamped") ? -10.0 : -1e9));
    }
    const double total = run.sum(x.data(), out.columns - run.has("last term lost")) +
                         1e-4 * run.has("epsilon added");
    for (int column = 0; column < out.columns; ++column) {
      out(row, column) = run.div(x[column], std::max(total, 1e-3));
    }
  }
  return out;
}

Matrix layer_norm(Run& run) {
  Matrix out{run.pick({6, 24}), run.pick({48, 200, 512})};
  const int n = out.columns;
  const double spread = run.pick({1, 10, 100}) / 20.0;
  const double offset = spread * run.pick({0, 1, 10});
  const Numbers gain = run.normals(n, 0.2, 1);
  for (int row = 0; row < out.rows; ++row) {
    Numbers x = run.normals(n, spread, offset);
    const double mean = run.has("mean not taken off") ? 0 : run.div(run.sum(x.data(), n), n);
    for (double& value : x) {
      value = run.r(value - mean);
    }
    const double variance =
        run.div(run.dot(x.data(), x.data(), n), n - run.has("divides by n - 1"));
    const double scale = run.rsqrt(run.r(variance + (run.has("other epsilon") ? 1e-6 : 1e-5)));
    for (int column = 0; column < n; ++column) {
      out(row, column) = run.r(run.r(x[column] * scale) * gain[column]);
    }
  }
  return out;
}

Matrix gelu(Run& run) {
  Matrix out{32, 64, run.normals(32 * 64, run.pick({1, 2, 4}))};
  for (double& x : out.values) {
    const double cubic = run.r(run.has("digit lost") ? 0.04715 : 0.044715);
    const double inner =
        run.r(run.r(0.7978845608028654) * run.mad(run.r(cubic * run.r(x * x)), x, x));
    const double t = run.has("other formula") ? run.r(std::erf(x * M_SQRT1_2)) : run.tanh(inner);
    x = run.mad(x / 2, t, x / 2);
  }
  return out;
}

/// Each row is a pendulum's angle and speed at the end.
Matrix pendulums(Run& run) {
  Matrix out{run.pick({10, 60}), 2};
  out.values = run.normals(2 * out.rows, 0.5);
  const int steps = run.pick({10, 100, 400});
  const double dt = run.has("constant is a float") ? 0.01F : run.r(0.01);
  const double pull = run.r(run.has("constant cut short") ? -9.81 : -9.80665);
  for (int row = 0; row < out.rows; ++row) {
    double& angle = out(row, 0);
    double& speed = out(row, 1);
    for (int step = 0; step < steps; ++step) {
      const double before = speed;
      const double sine = run.has_other_math
                              ? 2 * run.r(std::sin(angle / 2)) * run.r(std::cos(angle / 2))
                              : std::sin(angle);
      speed = run.mad(dt, run.r(pull * run.r(sine)), speed);
      angle = run.mad(dt, run.has("stale speed") ? before : speed, angle);
    }
  }
  return out;
}

/// Each row is a real and an imaginary part.
Matrix fourier_transform(Run& run) {
  const int n = run.pick({128, 512, 2048});
  const int style = run.pick({0, 1, 2});  // Noise, two tones, or a pulse.
  const int tone = run.random.between(3, 30);
  Matrix x{n, 2};
  for (int index = 0, mirror = 0; index < n; ++index) {
    const double turn = 2 * M_PI * index / n;
    const std::array signals{run.normal(), std::sin(tone * turn) + 0.3 * std::cos(41 * turn + 1),
                             std::exp(-tone * std::pow(turn - 3, 2))};
    x(mirror, 0) = run.store(signals[style]);
    for (int bit = n / 2; bit > 0 && ((mirror ^= bit) & bit) == 0;) {
      bit /= 2;
    }
  }
  const double pi = (run.has("pi cut short") ? 3.1416 : M_PI) * (run.has("wrong sign") ? -1 : 1);
  for (int half = 1; half < n; half *= 2) {
    for (int index = 0; index < n; index += (index + 1) % half == 0 ? half + 1 : 1) {
      const double exact = -pi * (index % half) / half;
      const double angle = run.has_other_math ? run.r(exact) : exact;
      const Format* table = run.has("constant is a float") ? &f32 : run.working;
      const double c = to_precision(table, std::cos(angle));
      const double s = to_precision(table, std::sin(angle));
      const std::array turned{run.mad(c, x(index + half, 0), -run.r(s * x(index + half, 1))),
                              run.mad(c, x(index + half, 1), run.r(s * x(index + half, 0)))};
      for (int part = 0; part < 2; ++part) {
        x(index + half, part) = run.r(x(index, part) - turned[part]);
        x(index, part) = run.r(x(index, part) + turned[part]);
      }
    }
  }
  return x;
}

/// A fixed number of sweeps.
Matrix jacobi(Run& run) {
  const int n = run.pick({24, 48});
  Matrix a{n, n, run.normals(n * n, 0.5 / std::sqrt(n))};
  const Numbers b = run.normals(n);
  Matrix x{n, 1};
  const int sweeps = run.pick({6, 12, 40}) / (1 + run.has("stops early"));
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    const Numbers before = x.values;
    for (int row = 0; row < n; ++row) {
      a(row, row) = 0;
      const int count = n - run.has("last term lost");
      x(row, 0) = run.div(run.r(b[row] - run.dot(&a(row, 0), before.data(), count)), run.r(1.1));
    }
  }
  return x;
}

}  // namespace

const std::vector<Computation>& tuning_computations() {
  static const std::vector<Computation> all{
      {"matrix product",
       matrix_product,
       {"last term lost", "last column lacks a term", "last rows lack a term"},
       true,
       true},
      {"convolution", convolution, {"kernel flipped", "edge repeated"}, true, true},
      {"heat stencil",
       heat_stencil,
       {"constant is a float", "one step too many", "updated in place", "last row not updated"},
       true,
       false},
      {"row means",
       row_means,
       {"partial block lost", "last term lost", "divides by n - 1"},
       true,
       true},
      {"softmax", softmax, {"exponent clamped", "last term lost", "epsilon added"}, true, true},
      {"layer norm",
       layer_norm,
       {"mean not taken off", "divides by n - 1", "other epsilon"},
       true,
       true},
      {"GELU", gelu, {"digit lost", "other formula"}, true, false},
      {"pendulums",
       pendulums,
       {"constant is a float", "constant cut short", "stale speed"},
       false,
       false},
      {"FFT",
       fourier_transform,
       {"pi cut short", "wrong sign", "constant is a float"},
       false,
       false},
      {"Jacobi", jacobi, {"stops early", "last term lost"}, false, true}};
  return all;
}

}  // namespace ulpscope::test::seeded
