#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

class NothingLost : public Stage {
 protected:
  /// What the script prints. `status COMMAND` prints only the status of an ulpscope command.
  std::string output_of(const std::string& script) const {
    const auto finished = bash(R"sh(
      status() { ulpscope "$@" >out 2>err; printf '%s ' $?; cat err >&2; }
      # Runs the command that follows the file's name, and says whether the file is still the same.
      keeps() { cp "$1" copy; status "${@:2}"; cmp -s "$1" copy && printf 'kept '; }
      echo '#define K 0.1f' >k.h
      printf '#include "k.h"\nfloat f(float x) { return x * K; }\n' >f.c
      printf 'x\n1.5\n' >a.csv
    )sh" + script);
    said_ = finished.err;
    return finished.out;
  }

  mutable std::string said_;
};

TEST_F(NothingLost, AStatusOf2SurvivesInEveryFormOfEveryCommand) {
  EXPECT_EQ(output_of(R"sh(
    mkdir one two; cp a.csv one; cp a.csv two; printf '\x93NUMPY' | tee one/b.npy >two/b.npy
    while read -r command; do
      rm -f r.*; status $command --json r.json --junit r.xml --html r.html
      status report r.json --junit r.2.xml --markdown r.md
      status report r.json "$SOURCE/tests/fixtures/search.json"
      # Version 1.0.0 did not write that key.
      sed -z 's/,\n "not_done".*/}/' r.json >r.old; status report r.old
      grep -lE '<error|Not everything that was asked' r.xml r.2.xml r.html r.md | wc -l
    done <<<'check -t gcc -t gcc:-fnonsense --op mul --format f32
      sweep sqrt -t gcc -t gcc:-fnonsense --range 1:1.001
      audit f.c --function f --function absent -t gcc -t gcc:-O1 --cases 100
      diff one two
      atlas -t gcc --only operations --mode default --op mul,__sinf
      devices bench -t host -t cuda9 --only memory --seconds 0.01')sh"),
            "2 2 2 2 4\n2 2 2 2 4\n2 2 2 2 4\n2 2 2 2 4\n2 2 2 2 4\n2 2 2 2 4\n")
      << said_;
}

TEST_F(NothingLost, AnEarlierPassIsNotLeftAsTheJunitOfARunThatFailed) {
  EXPECT_EQ(output_of(R"sh(
    status diff a.csv a.csv --junit j.xml; grep -c '<error' j.xml
    status check --op absent --junit j.xml; grep -c '<error' j.xml
    keeps k.h check --op absent --junit k.h)sh"),
            "0 0\n2 1\n2 kept ")
      << said_;
}

TEST_F(NothingLost, NoOutputReplacesWhatACompilerOrALoaderRead) {
  EXPECT_EQ(output_of(R"sh(
    export ULPSCOPE_CACHE_DIR=cache; ln -s k.h link
    for cache in empty warm; do keeps k.h audit f.c -t gcc -t gcc:-O1 --cases 100 --csv link; done
    echo 'int g;' >g.c; gcc -c g.c; ar rc libg.a g.o; gcc -shared g.o -o g.so; echo -O1 >flags
    keeps libg.a vectors mul -t 'gcc:-L. -lg' --cases 9 -o libg.a
    keeps flags explain a+a a=1 -t 'gcc:-O2 @flags' --html flags
    LD_PRELOAD=./g.so keeps g.so diff a.csv a.csv --json g.so)sh"),
            "2 kept 2 kept 2 kept 2 kept 2 kept ")
      << said_;
}

TEST_F(NothingLost, NoOutputReplacesAHeaderThatOnlyNvrtcRead) {
  SKIP_IF(missing_nvrtc());
  EXPECT_EQ(output_of(R"sh(
    keeps k.h sweep --source f.c --function f --against exp -t sm_90 --range 1:1.001 --csv k.h)sh"),
            "2 kept ")
      << said_;
}

TEST_F(NothingLost, NoOutputReplacesAFileThatAComparedFolderLinksTo) {
  EXPECT_EQ(output_of(R"sh(
    mkdir one two; ln -s ../a.csv one; cp a.csv two; keeps a.csv diff one two --csv a.csv)sh"),
            "2 kept ")
      << said_;
}

TEST_F(NothingLost, ALogBehindAStreamIsAddedTo) {
  EXPECT_EQ(output_of(R"sh(
    logged() { echo earlier >log; eval "ulpscope diff a.csv a.csv $1" >/dev/null; sed -n 1,2p log; }
    logged '--json /dev/stdout >>log'; logged '--json /dev/stderr 2>>log'
    logged '--json /dev/fd/7 7>>log'; logged '--json log >>log'
    ulpscope diff a.csv a.csv --json /dev/stdout >r.json; status report r.json)sh"),
            "earlier\n{\nearlier\n{\nearlier\n{\nearlier\n{\n0 ")
      << said_;
}

TEST_F(NothingLost, OnlyACheckpointOrAnEmptyFileIsReplacedByACheckpoint) {
  EXPECT_EQ(output_of(R"sh(
    sweep='sweep sqrt -t sm_13 --range 1:1.001 --checkpoint'; touch empty
    status $sweep empty --json r.json; status $sweep empty; keeps r.json $sweep r.json
    cp k.h s.1-of-2; keeps s.1-of-2 $sweep s --shard 1/2 --json 1.json)sh"),
            "0 0 2 kept 2 kept ")
      << said_;
}

TEST_F(NothingLost, XmlIsWellFormedForAnyName) {
  SKIP_IF(missing_program("xmllint"));
  EXPECT_EQ(output_of(R"sh(
    name=$'\xef\xbf\xbe\xef\xbf\xbf\xff\xed\xa0\x80\xc0\x80\xf4\x90\x80\x80\x01\x1b]]><&\xc3\xa9\xe2\x82'
    printf 'v\xef\xbf\xbe\n1.5\n2\n' >"$name.csv"; printf 'v\xef\xbf\xbe\n1.6\n3\n' >b.csv
    status diff b.csv "$name.csv" --junit 1.xml --svg plots
    status sweep sqrt -t "gcc:-I$name" --range 1:1.001 --junit 2.xml --svg plots
    xmllint --noout 1.xml 2.xml plots/*.svg && grep -c $'\xc3\xa9' 2.xml)sh"),
            "1 0 1\n")
      << said_;
}

TEST_F(NothingLost, ASkipThatTheMachineDoesNotAccountForFailsCi) {
  EXPECT_EQ(output_of(R"sh(
    skipped() { printf 'a.cpp:1: Skipped\n%s\n' "$1" >log; "$SOURCE/scripts/check-skips" log; printf '%s ' $?; }
    data='Skipped because ULPSCOPE_PUBLIC_DATA is not set'
    ULPSCOPE_PUBLIC_DATA= skipped "$data"; ULPSCOPE_PUBLIC_DATA=. skipped "$data"
    skipped 'Skipped because zsh is not installed'; skipped '')sh"),
            "0 1 1 1 ")
      << said_;
}

}  // namespace
}  // namespace ulpscope::test
