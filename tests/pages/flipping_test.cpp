#include <fmt/core.h>

#include "src/output/bit_fields.h"
#include "src/program/expression/typed_value.h"
#include "support/text.h"
#include "tests/harness.h"
#include "tests/pages/browser.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

/// Clicks the bits in which the page differs from each pattern, and reads what it then shows.
constexpr const char* flip_to_each = R"((patterns) => {
  const box = document.querySelector('.flipper');
  const buttons = [...box.querySelectorAll('.bit')];
  return patterns.map((pattern) => {
    buttons.forEach((button, index) => button.textContent === pattern[index] || button.click());
    return [buttons.map((button) => button.textContent).join(''),
            ...[...box.querySelectorAll('dd')].map((reading) => reading.textContent)];
  });
})";

/// All of a format of up to 8 bits. Of a wider one, the edges of each field and seeded samples.
std::vector<Bits> patterns_of(const Format& format, int samples) {
  std::vector<Bits> patterns;
  if (format.width <= 8) {
    for (Bits bits = 0; bits <= low_bits(format.width); ++bits) {
      patterns.push_back(bits);
    }
    return patterns;
  }
  const int steps = format.exponent_bits + format.fraction_bits;
  const auto add = [&](bool negative, Bits magnitude) {
    patterns.push_back(from_steps(format, negative, magnitude & low_bits(steps)));
  };
  const Bits top = low_bits(format.exponent_bits);
  for (const Bits field : {Bits{0}, Bits{1}, Bits{2}, top / 2, top - 1, top}) {
    for (const Bits fraction :
         {Bits{0}, Bits{1}, bit(format.fraction_bits - 1), low_bits(format.fraction_bits)}) {
      add(fraction == 1, field << format.fraction_bits | fraction);
    }
  }
  for (const char* text : {"0.1", "1e-4", "1e-5", "1e15", "1e16", "1e23", "2^132", "2^133"}) {
    patterns.push_back(encode(format, read_value(text)->number));
  }
  Random random(1);
  for (int sample = 0; sample < samples; ++sample) {
    const Bits high = random.next();
    // Every fourth is a power of two, whose lower neighbour is nearer than its upper one.
    add(sample % 3 == 0, (high << 64 | random.next())
                             << (sample % 4 == 0 ? format.fraction_bits : 0));
  }
  return patterns;
}

class Flipping : public BrowserTest {
 protected:
  static std::string page_of(const std::string& words) {
    return run(split("explain " + words + " --html -")).out;
  }

  void open(const std::string& page, int width = 1200) {
    browser_->open(scratch_.write(fmt::format("{}.html", ++pages_), page), width);
  }

  /// Where the open page and the program disagree.
  Words disagreements(const Format& format, int samples) {
    const auto patterns = patterns_of(format, samples);
    Words digits;
    for (const Bits bits : patterns) {
      digits.push_back(join(split(bit_fields(format, bits)), ""));
    }
    const auto shown =
        browser_->value_of(fmt::format("({})({})", flip_to_each, Json(digits).dump()));
    Words wrong;
    for (std::size_t index = 0; index < patterns.size(); ++index) {
      Words expected{digits[index]};
      for (const Fact& reading : readings_of(format, patterns[index])) {
        expected.push_back(reading.text);
      }
      if (shown.at(index) != Json(expected)) {
        wrong.push_back(shown.at(index).dump() + " is not " + Json(expected).dump());
      }
    }
    return wrong;
  }

  std::string reading(const std::string& label) {
    return browser_->value_of(
        fmt::format("document.querySelector('[data-reading={}]').innerText", label));
  }

  void press(const std::string& key, int code) {
    for (const char* type : {"keyDown", "keyUp"}) {
      browser_->call("Input.dispatchKeyEvent",
                     {{"type", type}, {"key", key}, {"windowsVirtualKeyCode", code}});
    }
  }

 private:
  Scratch scratch_;
  int pages_ = 0;
};

TEST_F(Flipping, ShowsWhatTheProgramDoesForEveryPatternOfTheSmallFormats) {
  for (const char* name :
       {"e4m3", "e5m2", "e2m3", "e3m2", "e2m1", "e3m4", "e6m1", "i8", "u8", "i4"}) {
    open(page_of(name));
    EXPECT_EQ(disagreements(any_format_named(name), 0), Words{}) << name;
  }
}

TEST_F(Flipping, ShowsWhatTheProgramDoesAtTheEdgesAndSamplesOfTheWideFormats) {
  for (const auto& [name, samples] : {std::pair{"f16", 400},
                                      {"bf16", 400},
                                      {"tf32", 100},
                                      {"f32", 300},
                                      {"f64", 100},
                                      {"i64", 20}}) {
    open(page_of(name));
    EXPECT_EQ(disagreements(any_format_named(name), samples), Words{}) << name;
  }
}

TEST_F(Flipping, ShowsWhatTheProgramDoesBeyondTheRangeOfJavaScriptsNumbers) {
  for (const char* name : {"f80", "f128"}) {
    open(page_of(name));
    EXPECT_EQ(disagreements(any_format_named(name), 4), Words{}) << name;
  }
}

TEST_F(Flipping, APlantedFaultIsCaught) {
  for (const auto& [name, right, wrong] :
       {std::tuple<const char*, std::string, const char*>{"e4m3", R"(=== "nan-only")", R"(=== "")"},
        {"e5m2", "1 - bias - format.fraction", "-bias - format.fraction"},
        {"bf16", "(isNearerBelow ? one : two)", "two"}}) {
    auto page = page_of(name);
    open(page.replace(page.find(right), right.size(), wrong));
    EXPECT_NE(disagreements(any_format_named(name), 400), Words{}) << right;
  }
}

TEST_F(Flipping, WorksByMouseAndByKeyboardAndFitsAPhone) {
  open(page_of("0.1"), 360);
  EXPECT_EQ(browser_->value_of("document.documentElement.scrollWidth <= innerWidth"), true);
  browser_->click(".field.sign .bit");
  EXPECT_EQ(reading("value"), "-0.100000001490116119384765625");
  press("End", 35);
  press("ArrowLeft", 37);
  press(" ", 32);
  EXPECT_EQ(reading("bits"), "0xbdcccccf");
  browser_->click(".flipper .tools button");
  EXPECT_EQ(reading("shortest"), "0.1");
}

TEST_F(Flipping, TheFieldsHaveNamesAndTheirOwnColoursInLightAndDark) {
  open(page_of("0.1 --format f32"));
  const auto* of_fields = "[...document.querySelectorAll('.field > span')]";
  EXPECT_EQ(browser_->value_of(fmt::format("{}.map(it => it.innerText)", of_fields)),
            Json({"sign", "exponent", "fraction"}));
  Names colours;
  for (const char* scheme : {"light", "dark"}) {
    browser_->call(
        "Emulation.setEmulatedMedia",
        {{"features", Json::array({{{"name", "prefers-color-scheme"}, {"value", scheme}}})}});
    colours.merge(
        browser_->value_of(fmt::format("{}.map(it => getComputedStyle(it).color)", of_fields))
            .get<Names>());
  }
  EXPECT_EQ(colours.size(), 6);
}

}  // namespace
}  // namespace ulpscope::test
