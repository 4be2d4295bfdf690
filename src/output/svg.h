#pragma once

#include "src/output/plot.h"

namespace ulpscope {

/// The room that the y axis takes, in pixels.
int left_margin(const Plot& plot);

/// The hatchings that boxes refer to.
std::string hatchings();

/// What a legend shows for `key`, 26 by 14 pixels.
std::string key_sample(const Key& key);

/// The contents of an svg element that is the unit square. Positions are percentages, so that it
/// fits any width while its text keeps its size.
std::string plot_contents(const Plot& plot);

/// An image with the title and legend around `contents`.
std::string framed(const Plot& plot, const std::string& style, const std::string& contents);

/// Lower-case letters, digits and dashes.
std::string slug_of(const std::string& title);

}  // namespace ulpscope
