#include <fmt/core.h>

#include "support/text.h"
#include "tests/command_words.h"
#include "tests/pages/browser.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class Page : public BrowserTest {
 protected:
  Browser& open(Words arguments, int width = 1200) {
    const auto page = scratch.path(fmt::format("{}.html", ++pages_));
    arguments.insert(arguments.end(), {"--html", page});
    const auto finished = run(arguments);
    EXPECT_THAT(finished.status, testing::AnyOf(0, 1)) << finished.err;
    browser_->open(page, width);
    return *browser_;
  }

  std::string text_of(const std::string& selector) {
    return browser_->value_of(fmt::format("document.querySelector('{}').innerText", selector));
  }

  Scratch scratch;

 private:
  int pages_ = 0;
};

TEST_F(Page, OpensWithTheAnswerAndAPictureAndACellOpensItsWitness) {
  auto& browser = open({"report", "examples/h100.json"});
  EXPECT_THAT(text_of("main > :first-child"), HasSubstr("5 findings go beyond"));
  EXPECT_EQ(text_of("main section:not(#answer) td.bad"), "FINDING");
  EXPECT_THAT(text_of("#findings"), HasSubstr("subnormal operands are read as zero"));
  browser.click("td.bad a");
  ASSERT_EQ(browser.value_of("document.querySelector('dialog').open"), true);
  EXPECT_THAT(text_of("dialog .command code"),
              HasSubstr("ulpscope explain 'log(a)' a=0x8000000000000001 --format f64"));
  // NaN against -infinity: the sign and the first bit of the fraction.
  EXPECT_EQ(browser.value_of("[...document.querySelectorAll('dialog .card:first-child "
                             "mark')].map(it => it.textContent).join()"),
            "0,1,1,0");
  browser.click("dialog form button");
  EXPECT_EQ(browser.value_of("document.querySelector('dialog').open"), false);

  browser.click(".long summary");
  browser.click(".long input");
  browser.call("Input.insertText", {{"text", "cuda:ftz log10 f64"}});
  EXPECT_EQ(browser.value_of("document.querySelectorAll('.long tbody tr:not([hidden])').length"),
            1);
}

TEST_F(Page, FitsAPhoneFollowsDarkModeAndPrintsInLight) {
  auto& browser = open({"report", "examples/h100.json"}, 360);
  browser.value_of("document.querySelectorAll('details:not(.long)').forEach(it => it.open = true)");
  EXPECT_LE(browser.value_of("document.documentElement.scrollWidth"), 360);
  const auto paper_in = [&](const char* media) {
    browser.call(
        "Emulation.setEmulatedMedia",
        {{"media", media}, {"features", {{{"name", "prefers-color-scheme"}, {"value", "dark"}}}}});
    return browser.value_of("getComputedStyle(document.body).backgroundColor");
  };
  EXPECT_EQ(paper_in("screen"), "rgb(20, 24, 29)");
  EXPECT_EQ(paper_in("print"), "rgb(255, 255, 255)");
}

TEST_F(Page, ASingleBadInputSurvivesBinningAndIsFoundByZoomingAndClicking) {
  const auto source =
      scratch.write("spike.c", "float spike(float x) { return x == 3 ? 1.7320514f : sqrtf(x); }\n");
  auto& browser = open({"sweep", "--source", source, "--function", "spike", "--against", "sqrt",
                        "-t", "host", "--range=1:7.999"});
  const auto view = [&] {
    return browser.value_of("document.querySelector('.traces').viewBox.baseVal.width")
        .get<double>();
  };
  const double whole = view();
  browser.drag(".zoomable .traces", 0.4, 0.6);  // 3 is at the middle.
  EXPECT_NEAR(view(), whole / 5, whole / 100);
  browser.click(".zoomable .traces");
  EXPECT_THAT(text_of(".readout"), HasSubstr("ULP at 3 (0x40400000)"));
  const auto again = run_json("", arguments_in(text_of(".readout code")));
  EXPECT_GT(again.record["results"][0]["ulp_error"], 4);
  EXPECT_EQ(browser.value_of("document.querySelectorAll('.traces .l6').length"), 1);

  browser.value_of("HTMLAnchorElement.prototype.click = function () { window.saved = this.href; }");
  browser.click(".zoomable .tools button:last-child");
  EXPECT_GT(browser.value_of("{ const image = new Image(); image.src = saved; "
                             "image.decode().then(() => image.naturalWidth) }"),
            600);
}

TEST_F(Page, AFileNamedLikeMarkupStaysText) {
  const std::string hostile = "<script>alert(1)<\\script><img src=x onerror=alert(2)>\"'&amp;";
  const auto a = scratch.write(hostile + ".csv", "x,</script><b>y\n1,2\n3,4\n");
  const auto b = scratch.write("b.csv", "x,</script><b>y\n1,2\n3,4.5\n");
  auto& browser = open({"diff", a, b});
  EXPECT_THAT(text_of("#scope"), HasSubstr("<script>alert(1)"));
  EXPECT_THAT(text_of("figure h3"), HasSubstr("</script><b>y"));
  const auto* strays = "document.querySelectorAll('script, img, h3 b').length";
  EXPECT_EQ(browser.value_of(strays), 1);

  const auto record = scratch.write(hostile + ".json", read_file("examples/h100.json"));
  open({"report", record, "examples/h100.json"});
  EXPECT_THAT(text_of("#scope"), HasSubstr(hostile));
  EXPECT_EQ(browser.value_of(strays), 1);
}

TEST_F(Page, AuditAnnotatesTheLineWhereResultsPart) {
  SKIP_IF(missing_x86_feature("fma"));
  const auto source =
      scratch.write("f.c", "// <b>\nfloat f(float a, float b) {\n  return a * a + b;\n}\n");
  open({"audit", source, "--function", "f", "-t", "host", "-t", "host:fma", "--at",
        "a=1.1,b=-1.21"});
  EXPECT_THAT(text_of(".source.noted"), HasSubstr("return a * a + b;"));
  EXPECT_THAT(text_of(".source.noted + .statement"), HasSubstr("fused"));
  EXPECT_THAT(text_of(".command code"), HasSubstr("ulpscope audit"));
}

TEST_F(Page, ExplainMarksTheBitsThatDiffer) {
  open({"explain", "a*a + b", "a=0x3f800001", "b=0xbf800002"});
  EXPECT_THAT(text_of("#findings"), HasSubstr("fuses a multiply and an add can give 2^-46"));
  EXPECT_EQ(browser_->value_of("document.querySelectorAll('mark').length"),
            3);  // 0 against 0 01010001 0...
}

TEST_F(Page, TheBrowserReportsErrorsAndRequests) {
  browser_->open(scratch.write("bad.html", "<img src='missing.png'><script>nothing()</script>"));
  EXPECT_GE(browser_->complaints().size(), 2);
  browser_.reset();
}

}  // namespace
}  // namespace ulpscope::test
