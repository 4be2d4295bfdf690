#pragma once

#include <functional>
#include <vector>

#include "device/model/datapath.h"

namespace ulpscope {

/// A black box that carries out one form of a matrix instruction. The cases' length is a multiple
/// of the form's. Several threads may call it at once.
using MmaUnit = std::function<std::vector<Word>(const MmaCases&)>;

inline MmaUnit modelled_unit(const MmaForm& form, const Datapath& path) {
  return [form, path](const MmaCases& cases) {
    std::vector<Word> results(cases.size());
    for (std::size_t index = 0; index < results.size(); ++index) {
      results[index] = model_dot(form, path, cases[index]);
    }
    return results;
  };
}

}  // namespace ulpscope
