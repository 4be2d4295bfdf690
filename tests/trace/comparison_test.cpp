#include "src/commands/trace/comparison.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "src/commands/trace/explanation.h"
#include "src/commands/trace/stored_steps.h"

// Faults planted in recordings of a real GPU.
namespace ulpscope::trace {
namespace {

Recording recorded(const std::string& run) {
  return read_recording("tests/trace/recordings/" + run);
}

void spoil(Step& step) {
  for (Digest* digest : {&step.change, &step.result, &step.entry.copied}) {
    ++digest->exact;
    ++digest->by_allocation;
    ++digest->without_addresses;
  }
}

std::size_t place_of_launch(const Recording& recording, std::uint64_t launch) {
  return std::ranges::find(recording.steps, launch, [](auto& step) { return step.entry.launch; }) -
         recording.steps.begin();
}

std::string cause_between(const Recording& first, const Recording& other, Evidence evidence = {}) {
  const auto comparison = compare(first, other);
  return comparison.parting ? explain(comparison, first, other, evidence).cause : "none";
}

TEST(TraceComparison, AChangeInAnyStepOfATrainingRunIsFoundAtThatStepAlsoInAStoredRun) {
  const auto first = recorded("convolutions/1");
  const auto second = restored(*stored(recorded("convolutions/2")));
  ASSERT_GT(first.steps.size(), 200);
  EXPECT_FALSE(compare(first, second).parting);
  for (std::size_t index = 0; index < first.steps.size(); ++index) {
    auto other = second;
    spoil(other.steps[index]);
    const auto comparison = compare(first, other);
    if (first.steps[index].entry.kind == StepKind::copy_in) {
      EXPECT_THAT(comparison.host_data, testing::Contains(index));
    } else {
      ASSERT_TRUE(comparison.parting) << index;
      EXPECT_EQ(comparison.parting->first, index);
    }
  }
}

TEST(TraceComparison, ThreadsMayTakeTurnsInAnyOrderButEachMustKeepItsOwn) {
  const auto first = recorded("threads/1");
  std::mt19937 engine(1);
  for (int turn = 0; turn < 200; ++turn) {
    std::map<std::uint32_t, std::deque<Step>> threads;
    for (Step step : first.steps) {
      step.entry.thread = (step.entry.thread + turn) % 3;
      threads[step.entry.thread].push_back(step);
    }
    auto other = first;
    for (Step& step : other.steps) {
      auto& own = std::next(threads.begin(), engine() % threads.size())->second;
      step = own.front();
      own.pop_front();
      std::erase_if(threads, [](const auto& one) { return one.second.empty(); });
    }
    ASSERT_EQ(cause_between(first, other), "none");
    ASSERT_EQ(compare(first, other).changed_threads, turn % 3 != 0);
    spoil(other.steps[place_of_launch(other, 1 + turn % 12)]);
    const auto parting = compare(first, other).parting;
    ASSERT_TRUE(parting && parting->first);
    EXPECT_EQ(first.steps[*parting->first].entry.launch, 1 + turn % 12);
  }
  const auto steady = recorded("steady/1");
  auto swapped = steady;
  std::swap(swapped.steps[1], swapped.steps[2]);
  EXPECT_TRUE(compare(steady, swapped).parting);
}

TEST(TraceComparison, TheSameWorkInOtherThreadsIsNotTakenForAutotuning) {
  const auto first = recorded("threads/1");
  auto other = first;
  const auto first_launch = place_of_launch(other, 1);
  std::swap(other.steps[first_launch].work, other.steps.back().work);
  EXPECT_EQ(cause_between(first, other), "order");
  ++other.steps[first_launch].work;
  EXPECT_EQ(cause_between(first, other), "other-launches");
}

TEST(TraceComparison, AMissingStepIsADifferenceUnlessTheRunWasCutShort) {
  const auto whole = recorded("steady/1");
  auto shorter = whole;
  shorter.steps.pop_back();
  EXPECT_EQ(cause_between(whole, shorter), "other-launches");
  EXPECT_EQ(cause_between(shorter, whole), "other-launches");
  shorter.failures = {"it died"};
  EXPECT_EQ(cause_between(whole, shorter), "none");
}

TEST(TraceComparison, AKernelIsBlamedOnlyIfItsInputsWereTheSameOrItVariedByItself) {
  const auto first = recorded("steady/1");
  const auto place = place_of_launch(first, 3);
  using Change = void (*)(Step&);
  for (const auto& [cause, change] : std::vector<std::pair<std::string, Change>>{
           {"kernel", [](Step&) {}},
           {"arguments", [](Step& step) { ++step.entry.numbers; }},
           {"structure", [](Step& step) { ++step.entry.structures; }},
           {"placement", [](Step& step) { ++step.entry.offsets; }},
           {"other-launches", [](Step& step) { ++step.entry.code; }},
           {"unclear", [](Step& step) { step.inputs = {1, 1, 1}; }},
           {"host-data", [](Step& step) { step.inputs = step.from_host = {1, 1, 1}; }},
           {"unseen-write", [](Step& step) { step.inputs = step.unseen = {1, 1, 1}; }}}) {
    auto other = first;
    spoil(other.steps[place]);
    change(other.steps[place]);
    EXPECT_EQ(cause_between(first, other), cause);
    EXPECT_EQ(cause_between(first, other, {.has_varied = true}), "kernel");
  }
}

TEST(TraceComparison, AStructureThatAlsoDiffersInAnAgreeingRunIsPadding) {
  const auto first = recorded("steady/1");
  auto other = first;
  Step& step = other.steps[place_of_launch(first, 3)];
  ++step.entry.structures;
  const Step third = step;
  spoil(step);
  EXPECT_EQ(cause_between(first, other, {true, false, &third}), "baseline");
  EXPECT_EQ(cause_between(first, other, {true, false, &step}), "structure");
}

TEST(TraceComparison, ALaunchOfAnotherShapeThatWritesTheSameCanBeLookedPast) {
  const auto first = recorded("steady/1");
  auto other = first;
  ++other.steps[place_of_launch(first, 1)].work;
  spoil(other.steps[place_of_launch(first, 3)]);
  EXPECT_EQ(compare(first, other).parting->first, place_of_launch(first, 1));
  EXPECT_EQ(compare(first, other, Likeness::any_launch).parting->first, place_of_launch(first, 3));
}

}  // namespace
}  // namespace ulpscope::trace
