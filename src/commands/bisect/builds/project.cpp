#include "src/commands/bisect/builds/project.h"

#include <algorithm>

#include "device/same_math.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/builds/same_math_files.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

/// It cannot tell us that it started.
bool is_static(const Linking& linking) {
  return std::ranges::any_of(linking.words, [](const LinkWord& word) {
    return word.text == "-static" || word.text == "-static-pie";
  });
}

bool is_library(const Linking& linking) {
  return std::ranges::any_of(linking.words,
                             [](const LinkWord& word) { return word.text.ends_with("-shared"); });
}

Words texts_of(const Linking& linking) {
  Words texts = linking.program;
  std::ranges::transform(linking.words, std::back_inserter(texts), &LinkWord::text);
  return texts;
}

/// By what they read and wrote, and by how often that had been done before.
std::map<std::string, const Step*> keyed(const std::vector<Step>& steps, Words& order) {
  std::map<std::string, const Step*> found;
  std::map<std::string, int> times;
  for (const Step& step : steps) {
    const auto& compilation = step.compilation;
    // An output in a temporary folder has another name in each build.
    const auto output = compilation ? compilation->output : step.linking->output;
    auto key = fmt::format("{}\n{}\n{}\n", step.folder, compilation ? compilation->source : "",
                           output.find("/scratch/") == output.npos ? output : "");
    key += std::to_string(times[key]++);
    found[key] = &step;
    order.push_back(key);
  }
  return found;
}

}  // namespace

Language Unit::language() const {
  const Compilation& compilation = on[baseline];
  const auto extension = fs::path(compilation.source).extension().string();
  if (extension == ".cu" || compilation.language == "cu") {
    return Language::cuda;
  }
  if (lower_case(extension).starts_with(".f")) {
    return Language::fortran;
  }
  const bool is_c = extension == ".c" && !is_opaque() && compilation.language != "c++" &&
                    language_of_compiler(compilation.program[0]) != Language::cpp;
  return is_c ? Language::c : Language::cpp;
}

Project::Project(const Workspace& workspace, std::array<Build, 2> builds, fs::path folder)
    : workspace_(workspace), builds_(std::move(builds)), folder_(std::move(folder)) {
  match_steps();
  std::ranges::for_each(products_, [&](const Product& product) { add_opaque_units(product); });
  find_places(baseline);
  find_places(variant);
  find_generated();
  narrow_to({}, {});
}

void Project::match_steps() {
  Words order;
  Words other_order;
  const auto firsts = keyed(builds_[baseline].steps, order);
  const auto seconds = keyed(builds_[variant].steps, other_order);
  for (const Side side : {baseline, variant}) {
    for (const Step& step : builds_[side].steps) {
      seen_[side].insert(step.compilation ? step.compilation->object : step.linking->identity);
    }
  }
  for (const auto& key : order) {
    if (!seconds.contains(key)) {
      continue;
    }
    const Step& first = *firsts.at(key);
    const Step& second = *seconds.at(key);
    if (first.linking) {
      product_of_[baseline][first.linking->identity] = products_.size();
      product_of_[variant][second.linking->identity] = products_.size();
      products_.push_back({first.folder, {*first.linking, *second.linking}});
    } else if (const auto [known, is_new] =
                   unit_of_[baseline].emplace(first.compilation->object, units_.size());
               is_new) {
      unit_of_[variant][second.compilation->object] = units_.size();
      units_.push_back({name_of(first.compilation->source, first.folder),
                        first.folder,
                        {*first.compilation, *second.compilation}});
    } else {
      unit_of_[variant].emplace(second.compilation->object, known->second);
    }
  }
}

void Project::find_places(Side side) {
  for (const auto& [name, entry] : builds_[side].listing) {
    const auto path = builds_[side].copy / name;
    if (entry.type == fs::file_type::regular && kind_of(path) == Binary::linked) {
      if (const auto found = product_of_[side].find(identity_of(path));
          found != product_of_[side].end()) {
        products_[found->second].places[side].emplace_back(name);
      }
    }
  }
}

void Project::add_opaque_units(const Product& product) {
  const auto& others = product.on[variant].words;
  for (const LinkWord& word : product.on[baseline].words) {
    const auto other = std::ranges::find(others, word.file, &LinkWord::file);
    for (std::size_t index = 0;
         other != others.end() && index < std::min(word.objects.size(), other->objects.size());
         ++index) {
      const auto& [first, second] = std::pair(word.objects[index], other->objects[index]);
      if (first != second && seen_[baseline].insert(first).second) {
        unit_of_[baseline][first] = unit_of_[variant][second] = units_.size();
        Unit& unit = units_.emplace_back(Unit{name_of(word.file, "/"), product.folder, {}});
        unit.on[baseline].object = first;
        unit.on[variant].object = second;
      }
    }
  }
}

void Project::find_generated() {
  static const Pattern is_header(R"((?i)\.(h|hh|hpp|hxx|cuh|inc|inl|def|fh)$)");
  for (const auto& [name, entry] : builds_[baseline].listing) {
    const auto other = builds_[variant].listing.find(name);
    if (entry.type == fs::file_type::regular && other != builds_[variant].listing.end() &&
        other->second != entry && (is_source(name) || is_header.find(name)) &&
        kind_of(builds_[baseline].copy / name) == Binary::none &&
        read_binary(builds_[baseline].copy / name) != read_binary(builds_[variant].copy / name)) {
      generated_.push_back(name_of(workspace_.as_seen("/" + name), "/"));
    }
  }
}

bool Project::is_in_copy(const fs::path& seen) const {
  return std::ranges::any_of(workspace_.seen_folders(),
                             [&](const auto& folder) { return is_within(seen, folder); });
}

void Project::narrow_to(const Words& started, const Words& loaded) {
  std::set<fs::path> places;
  for (const auto& program : started) {
    places.insert(workspace_.in_copy(program));
  }
  const bool knows_programs = !places.empty();
  unseen_programs_.clear();
  for (const fs::path file : loaded) {
    // An installed or an old copy may have been taken in place of what the build made.
    const bool has_a_products_name = std::ranges::any_of(products_, [&](const Product& product) {
      return is_library(product.on[baseline]) &&
             fs::path(product.on[baseline].output).filename() == file.filename();
    });
    if (is_in_copy(file)) {
      places.insert(workspace_.in_copy(file));
    } else if (has_a_products_name || workspace_.is_copied(file)) {
      unseen_programs_.push_back(file);
    }
  }
  for (Product& product : products_) {
    const Linking& linking = product.on[baseline];
    std::size_t starts = 0;
    for (const auto& place : product.places[baseline]) {
      starts += places.erase(place);
    }
    product.is_needed =
        !product.places[baseline].empty() &&
        (!knows_programs || starts > 0 || is_library(linking) || is_static(linking));
    was_used_ = was_used_ || starts > 0 || (product.is_needed && is_static(linking));
  }
  for (const auto& place : places) {
    if (const auto path = builds_[baseline].copy / place;
        !fs::exists(path) || !seen_[baseline].contains(identity_of(path))) {
      unseen_programs_.push_back(name_of(workspace_.as_seen("/" / place), "/"));
    }
  }
  mark_inputs_needed();
}

/// Partial links and nvcc's device links make objects for later links.
void Project::mark_inputs_needed() {
  for (auto product = products_.rbegin(); product != products_.rend(); ++product) {
    for (const auto& word : product->on[baseline].words) {
      for (const auto& object : word.objects) {
        if (product->is_needed && product_of_[baseline].contains(object)) {
          products_[product_of_[baseline].at(object)].is_needed = true;
        }
      }
    }
  }
}

std::set<std::size_t> Project::used_units() const {
  std::set<std::size_t> used;
  for (const Product& product : products_) {
    for (const auto& word : product.on[baseline].words) {
      for (const auto& object : word.objects) {
        if (product.is_needed && unit_of_[baseline].contains(object)) {
          used.insert(unit_of_[baseline].at(object));
        }
      }
    }
  }
  return used;
}

std::vector<std::size_t> Project::suspects() const {
  std::vector<std::size_t> found;
  std::ranges::copy_if(used_units(), std::back_inserter(found), [&](std::size_t index) {
    return units_[index].on[baseline].object != units_[index].on[variant].object;
  });
  // A parallel build ends its steps in any order.
  std::ranges::stable_sort(found, {}, [&](std::size_t index) { return units_[index].name; });
  return found;
}

bool Project::links_differ() const {
  const auto& [first, second] = builds_;
  return first.target.launcher.environment != second.target.launcher.environment ||
         first.target.launcher.runner != second.target.launcher.runner ||
         std::ranges::any_of(products_, [](const Product& product) {
           return product.is_needed &&
                  texts_of(product.on[baseline]) != texts_of(product.on[variant]);
         });
}

bool Project::commands_differ() const {
  return std::ranges::any_of(used_units(), [&](std::size_t index) {
    return command_of(units_[index].on[baseline]) != command_of(units_[index].on[variant]);
  });
}

bool Project::has_flag_starting(std::string_view start) const {
  return std::ranges::any_of(used_units(), [&](std::size_t index) {
    return std::ranges::any_of(changed(units_[index].on[0].flags, {units_[index].on[1].flags}),
                               [&](const std::string& flag) { return flag.starts_with(start); });
  });
}

const Linking& Project::last_link(Side side) const {
  return std::find_if(products_.rbegin(), products_.rend(), std::mem_fn(&Product::is_needed))
      ->on[side];
}

Words Project::unseen() const {
  Words names = unseen_programs_;
  for (const Product& product : products_) {
    for (const auto& word : product.on[baseline].words) {
      const auto is_seen = [&](const auto& object) { return seen_[baseline].contains(object); };
      if (product.is_needed && !std::ranges::all_of(word.objects, is_seen)) {
        add_once(names, name_of(word.file, "/"));
      }
    }
  }
  return names;
}

std::string Project::name_of(const fs::path& seen, const fs::path& from) const {
  const auto path = (from / seen).lexically_normal();
  const auto real = is_in_copy(path) ? path : fs::weakly_canonical(path);
  return is_in_copy(real) ? real.lexically_relative(folder_) : path;
}

std::string Project::key_of(const Mix& mix) const {
  auto text = fmt::format("{} {} +{} -{}", int{mix.side}, int{mix.link},
                          join(mix.link_change.added, " "), join(mix.link_change.removed, " "));
  for (const auto& [unit, object] : mix.objects) {
    if (object != units_[unit].on[mix.side].object) {
      text += fmt::format(" {}={}", unit, object);
    }
  }
  return fingerprint(text);
}

/// Empty if the product would be the one that the mix's side has already.
Words Project::link_line(const Product& product, Side side, const Mix& mix,
                         const std::map<std::size_t, std::string>& relinked,
                         const fs::path& scratch) const {
  bool is_new =
      texts_of(product.on[mix.side]) != changed(texts_of(product.on[side]), mix.link_change);
  const auto file_for = [&](const std::string& object) {
    auto chosen = object;
    if (const auto unit = unit_of_[side].find(object); unit != unit_of_[side].end()) {
      const auto& usual = units_[unit->second].on[mix.side].object;
      chosen = mix.objects.contains(unit->second) ? mix.objects.at(unit->second) : usual;
      is_new = is_new || chosen != usual;
    } else if (const auto part = product_of_[side].find(object); part != product_of_[side].end()) {
      const bool is_relinked = relinked.contains(part->second);
      chosen =
          is_relinked ? relinked.at(part->second) : products_[part->second].on[mix.side].identity;
      is_new = is_new || is_relinked;
    }
    return stored_object(chosen, workspace_.store()).string();
  };
  Words line = product.on[side].program;
  std::vector<Words> archiving;
  for (const LinkWord& word : product.on[side].words) {
    Words files;
    std::ranges::transform(word.objects, std::back_inserter(files), file_for);
    if (word.is_archive && !files.empty()) {
      line.push_back(scratch / fmt::format("{}.a", line.size()));
      archiving.push_back(changed({"ar", "qcs", line.back()}, {files}));
    } else {
      line.push_back(files.empty() ? word.text : files.front());
    }
  }
  for (const auto& command : is_new ? archiving : std::vector<Words>{}) {
    fs::remove(command[2]);
    run_tool(command);
  }
  return is_new ? changed(line, mix.link_change) : Words{};
}

void Project::link(const Mix& mix, const fs::path& copy) const {
  const auto scratch = workspace_.scratch();
  const std::shared_ptr<void> removal(nullptr, [&](void*) {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
  });
  std::map<std::size_t, std::string> relinked;
  for (std::size_t index = 0; index < products_.size(); ++index) {
    const Product& product = products_[index];
    const auto line =
        product.is_needed ? link_line(product, mix.link, mix, relinked, scratch) : Words{};
    if (line.empty()) {
      continue;
    }
    const auto output = scratch / fs::path(product.on[mix.side].output).filename();
    const auto attempt = [&](Words words) {
      if (same_math::is_among(words)) {
        words = linking_with_same_math(
            words, same_math_folder(workspace_.top(), builds_[mix.link].target));
      }
      return workspace_.run(copy, {changed(words, {{"-o", output}}), product.folder});
    };
    const auto ending = attempt(line);
    if (!ending.failure.empty()) {
      // The other side's objects may need its libraries, as OpenMP's do.
      const Side other = mix.link == baseline ? variant : baseline;
      FlagChange same_flushing{{}, flags_that_flush()};
      std::ranges::copy_if(flags_that_flush(), std::back_inserter(same_flushing.added),
                           [&](const auto& flag) { return std::ranges::count(line, flag) != 0; });
      const auto second = link_line(product, other, mix, relinked, scratch);
      if (second.empty() || !attempt(changed(second, same_flushing)).failure.empty()) {
        throw Error("objects of the two builds do not link together: {}", complaint_in(ending));
      }
    }
    if (kind_of(output) == Binary::object) {
      relinked[index] = keep_object(read_binary(output), workspace_.store());
    }
    for (const auto& place : product.places[mix.side]) {
      fs::remove(copy / place);
      copy_new_file(output, copy / place);
    }
  }
}

}  // namespace ulpscope::bisect
