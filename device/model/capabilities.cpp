#include "device/model/capabilities.h"

#include "support/error.h"
#include "support/text.h"

namespace ulpscope {

std::optional<int> modelled_capability(std::string_view platform) {
  if (!platform.starts_with("sm_")) {
    return std::nullopt;
  }
  for (const int capability : modelled_capabilities) {
    const auto name = fmt::format("sm_{}", capability);
    if (platform == name || (capability >= 90 && platform == name + "a")) {
      return capability;
    }
  }
  throw Error("'{}' is not modelled; these are: {}", excerpt(platform),
              join(models_named("sm_"), " "));
}

std::vector<std::string> models_named(std::string_view prefix) {
  std::vector<std::string> names;
  for (const int capability : modelled_capabilities) {
    if (auto name = fmt::format("sm_{}", capability); name.starts_with(prefix)) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

std::string_view card_of(std::string_view platform) {
  constexpr std::array<std::string_view, modelled_capabilities.size()> cards{
      "8800 GTX", "9800 GT",  "GT 240",     "GTX 280", "Tesla C2050", "GTX 460",
      "GTX 680",  "K40",      "K80",        "GTX 750", "GTX 980",     "Jetson TX1",
      "P100",     "GTX 1080", "Jetson TX2", "V100",    "T4",          "A100",
      "RTX 3090", "RTX 4090", "H100",       "B200",    "RTX 5090"};
  platform.remove_suffix(platform.ends_with('a') ? 1 : 0);
  for (std::size_t index = 0; index < cards.size(); ++index) {
    if (platform == fmt::format("sm_{}", modelled_capabilities.at(index))) {
      return cards.at(index);
    }
  }
  return "";
}

std::string capability_name(int capability) {
  return fmt::format("{}.{}", capability / 10, capability % 10);
}

}  // namespace ulpscope
