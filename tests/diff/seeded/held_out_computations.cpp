#include <algorithm>
#include <array>
#include <utility>

#include "tests/diff/seeded/machine.h"

namespace ulpscope::test::seeded {
namespace {

Matrix attention(Run& run) {
  Matrix out{run.pick({20, 40}), run.pick({16, 32})};
  const int n = out.rows;
  const int width = out.columns;
  Matrix q{n, width, run.normals(n * width, run.pick({1, 2}))};
  Matrix k{n, width, run.normals(n * width)};
  Matrix v{n, width, run.normals(n * width)};
  const double scale = run.rsqrt(width + run.has("wrong scale"));
  for (int row = 0; row < n; ++row) {
    const int seen = std::min(n, row + 1 + run.has("mask off by one"));
    Numbers weights;
    for (int other = 0; other < seen; ++other) {
      weights.push_back(run.r(scale * run.dot(&q(row, 0), &k(other, 0), width)));
    }
    const double top = std::ranges::max(weights);
    for (double& weight : weights) {
      weight = run.store(run.exp(run.r(weight - top)));
    }
    const double total = run.sum(weights.data(), seen);
    for (int column = 0; column < width; ++column) {
      out(row, column) = run.div(run.dot(weights.data(), &v(0, column), seen, 1, width), total);
    }
  }
  return out;
}

Matrix deep_network(Run& run) {
  const int width = run.pick({24, 48});
  const int layers = run.pick({2, 4, 8});
  Matrix x{8, width, run.normals(8 * width)};
  for (int layer = 0; layer < layers; ++layer) {
    Matrix weights{width, width, run.normals(width * width, 1 / std::sqrt(width))};
    const Numbers bias = run.normals(width, 0.05);
    Matrix next = x;
    for (int place = 0; place < 8 * width; ++place) {
      const int unit = place % width;
      const double sum = run.dot(&x(place / width, 0), &weights(unit, 0), width);
      const double z = run.store(sum + (run.has("a bias lost") && layer == 1 ? 0 : bias[unit]));
      const double active =
          run.has("tanh clipped") ? std::clamp(run.tanh(z), -0.99, 0.99) : run.tanh(z);
      next.values[place] = run.store(x.values[place] + run.store(active));
    }
    x = next;
  }
  return x;
}

Matrix gravity(Run& run) {
  const int n = run.pick({50, 100});
  Matrix place{n, 3, run.normals(3 * n, run.pick({1, 100}))};
  Matrix force{n, 3};
  const int sources = run.has("partial block lost") ? n / 16 * 16 : n;
  for (int body = 0; body < n; ++body) {
    Matrix apart{n, 3};
    Numbers pull(n);
    for (int other = 0; other < n; ++other) {
      for (int axis = 0; axis < 3; ++axis) {
        apart(other, axis) = run.r(place(other, axis) - place(body, axis));
      }
      const double softening = run.has("softening not squared") ? 1e-2 : 1e-4;
      const double inverse =
          run.rsqrt(run.r(run.dot(&apart(other, 0), &apart(other, 0), 3) + softening));
      pull[other] = run.r(run.r(inverse * inverse) * inverse);
    }
    for (int axis = 0; axis < 3; ++axis) {
      force(body, axis) = run.dot(pull.data(), &apart(0, axis), sources, 1, 3);
    }
  }
  return force;
}

Matrix conjugate_gradients(Run& run) {
  const int n = run.pick({64, 200});
  const double diagonal = run.r(2 + run.pick({1, 10, 100}) / 100.0);
  const int iterations = run.pick({10, 25, 60}) - 3 * run.has("stops early");
  Numbers residual = run.normals(n);
  Numbers direction = residual;
  Matrix x{n, 1};
  double norm = run.dot(residual.data(), residual.data(), n);
  for (int iteration = 0; iteration < iterations && norm > 1e-30; ++iteration) {
    Numbers image(n);
    for (int i = 0; i < n; ++i) {
      const double left = i > run.has("boundary off by one") ? direction[i - 1] : 0;
      image[i] = run.mad(diagonal, direction[i], -run.r(left + (i + 1 < n ? direction[i + 1] : 0)));
    }
    const double length = run.div(norm, run.dot(direction.data(), image.data(), n));
    for (int i = 0; i < n; ++i) {
      x(i, 0) = run.mad(length, direction[i], x(i, 0));
      residual[i] = run.mad(-length, image[i], residual[i]);
    }
    const double before = std::exchange(norm, run.dot(residual.data(), residual.data(), n));
    for (int i = 0; i < n; ++i) {
      direction[i] = run.mad(run.div(norm, before), direction[i], residual[i]);
    }
  }
  return x;
}

/// The factor of a Gram matrix, which is the worse conditioned the fewer samples it has.
Matrix cholesky(Run& run) {
  const int n = run.pick({16, 32});
  const int samples = n + run.pick({2, 16, 64});
  Matrix data{n, samples, run.normals(n * samples)};
  Matrix factor{n, n};
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      const double entry = run.dot(&data(i, 0), &data(j, 0), samples) +
                           (i == j && run.has("jitter added") ? 1e-3 : 0);
      const int known = i == n - 1 && j > 0 ? j - run.has("last row lacks a term") : j;
      const double rest = run.r(entry - run.dot(&factor(i, 0), &factor(j, 0), known));
      factor(i, j) = i == j ? run.r(std::sqrt(std::max(rest, 1e-3))) : run.div(rest, factor(j, j));
    }
  }
  return factor;
}

Matrix prefix_sums(Run& run) {
  Matrix out{run.pick({1, 3}), run.pick({100, 250})};
  const double mean = run.pick({0, 1});
  for (int row = 0; row < out.rows; ++row) {
    const Numbers x = run.normals(out.columns, 1, mean);
    for (int end = 0; end < out.columns; ++end) {
      const int first = run.has("carry lost") && end >= 64 ? 1 : 0;
      out(row, end) = run.sum(&x[first], end + 1 - first - run.has("own term left out"));
    }
  }
  return out;
}

Matrix covariance(Run& run) {
  const int n = run.pick({8, 20});
  const int samples = run.pick({100, 400});
  Matrix data{n, samples, run.normals(n * samples, 1, run.pick({0, 3}))};
  for (int row = 0; row < n; ++row) {
    const double unit = std::exp2(run.pick({-4, 0, 0, 3}));
    const double mean =
        run.div(run.sum(&data(row, 0), samples - run.has("last term lost")), samples);
    for (int column = 0; column < samples; ++column) {
      data(row, column) = run.store(unit * (data(row, column) - mean));
    }
  }
  Matrix out{n, n};
  for (int place = 0; place < n * n; ++place) {
    out.values[place] = run.div(run.dot(&data(place / n, 0), &data(place % n, 0), samples),
                                samples - 1 + run.has("divides by n"));
  }
  return out;
}

Matrix cross_entropy(Run& run) {
  Matrix out{run.pick({12, 64}), 1};
  const int classes = run.pick({10, 300});
  const double confidence = run.pick({0, 4, 10});
  for (double& loss : out.values) {
    Numbers x = run.normals(classes, 2);
    x[0] = run.store(x[0] + confidence);
    const double top = std::ranges::max(x);
    const double right = run.r(x[0] - top);
    for (double& value : x) {
      value = run.exp(run.r(value - top));
    }
    const double total = run.sum(x.data(), classes - run.has("last term lost"));
    loss = run.has("epsilon added") ? -run.log(run.r(run.div(x[0], total) + 1e-7))
                                    : run.r(run.log(total) - right);
  }
  return out;
}

/// Each row is a time step of a chaotic system.
Matrix lorenz(Run& run) {
  Matrix path{run.pick({100, 500, 2500}), 3};
  Numbers now = run.normals(3, 2, 8);
  const double dt = run.r(0.01);
  const double beta = run.r(run.has("constant cut short") ? 2.667 : 8.0 / 3);
  for (int step = 0; step < path.rows; ++step) {
    const Numbers rate{run.r(10 * run.r(now[1] - now[0])),
                       run.mad(now[0], run.r(28 - now[2]), -now[1]),
                       run.mad(now[0], now[1], -run.r(beta * now[2]))};
    for (int axis = 0; axis < 3; ++axis) {
      now[axis] = run.mad(dt, rate[axis], now[axis]);
      if (run.has("restart from six digits") && step == path.rows / 2) {
        now[axis] = run.r(std::round(now[axis] * 1e4) / 1e4);
      }
      path(step, axis) = now[axis];
    }
  }
  return path;
}

/// A pulse on a string, moved by the leapfrog scheme.
Matrix wave(Run& run) {
  const int n = run.pick({100, 300});
  const int steps = run.pick({20, 150});
  const double middle = 0.3 + 0.4 * run.random.fraction();
  Matrix now{n, 1};
  for (int i = 1; i < n - 1; ++i) {
    now(i, 0) = run.r(std::exp(-200 * std::pow(static_cast<double>(i) / n - middle, 2)));
  }
  Matrix before = now;
  const double courant = run.has("constant is a float") ? 0.81F : run.r(0.81);
  for (int step = 0; step < steps; ++step) {
    for (int i = 1; i < n - 1; ++i) {
      const bool is_stale = run.has("stale halo") && i == n / 2;
      const std::array terms{(is_stale ? before : now)(i + 1, 0), -2 * now(i, 0), now(i - 1, 0)};
      before(i, 0) =
          run.mad(courant, run.sum(terms.data(), 3), run.r(2 * now(i, 0) - before(i, 0)));
    }
    std::swap(now, before);
  }
  return now;
}

}  // namespace

const std::vector<Computation>& held_out_computations() {
  static const std::vector<Computation> all{
      {"attention", attention, {"wrong scale", "mask off by one"}, true, true},
      {"deep network", deep_network, {"a bias lost", "tanh clipped"}, true, true},
      {"gravity", gravity, {"partial block lost", "softening not squared"}, false, true},
      {"conjugate gradients",
       conjugate_gradients,
       {"stops early", "boundary off by one"},
       false,
       true},
      {"Cholesky", cholesky, {"jitter added", "last row lacks a term"}, false, true},
      {"prefix sums", prefix_sums, {"carry lost", "own term left out"}, true, true},
      {"covariance", covariance, {"last term lost", "divides by n"}, true, true},
      {"cross entropy", cross_entropy, {"last term lost", "epsilon added"}, true, true},
      {"Lorenz", lorenz, {"constant cut short", "restart from six digits"}, false, false},
      {"wave", wave, {"constant is a float", "stale halo"}, false, false}};
  return all;
}

}  // namespace ulpscope::test::seeded
