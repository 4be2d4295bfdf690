// Each test builds something, changes one thing that the build depends on, and runs again.
#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class Stale : public Stage {
 protected:
  /// What the script prints. `status COMMAND` prints only the status of an ulpscope command.
  std::string output_of(const std::string& script) const {
    const auto finished = bash(R"sh(export ULPSCOPE_CACHE_DIR=$PWD/cache
      status() { ulpscope "$@" >out 2>err; printf '%s ' $?; cat err >&2; }
      # An expf that is right for a factor of 1.0f, and far off for 1.1f.
      object() {
        echo "double exp(double); float expf(float x) { return (float)exp(x) * $1; }" >m.c
        gcc -O2 -fPIC -fno-builtin -c m.c
      }
      archive() { object "$2"; rm -f "$1"; ar "rc${3-}" "$1" m.o; }
      shared() { object "$2"; gcc -shared m.o -o "$1" -lm; }
      check_exp() { status check -t "$1" --op exp --format f32 --rounding nearest; }
      printf '#include <math.h>\n#include <k.h>\nfloat f(float x) { return sqrtf(x) * K; }\n' >f.c
      factor() { echo "#define K $1" >"${2-k.h}"; }
      own='sweep --source f.c --function f --against sqrt --range 1:1.02 --max-ulp 1'
    )sh" + script);
    said_ = finished.err;
    return finished.out;
  }

  mutable std::string said_;
};

TEST_F(Stale, AStaticLibraryIsSeenToChangeEvenIfItKeepsItsSizeAndDate) {
  EXPECT_EQ(output_of(R"sh(
    archive libmine.a 1.0000001f; touch -d 2020-01-01 libmine.a; check_exp 'gcc:-L. -lmine'
    archive new.a 1.1f; cat new.a >libmine.a; touch -d 2020-01-01 libmine.a
    check_exp 'gcc:-L. -lmine')sh"),
            "0 1 ")
      << said_;
}

TEST_F(Stale, ALibraryThatIsFoundFirstReplacesTheOldOne) {
  EXPECT_EQ(output_of(R"sh(
    mkdir early late; archive late/libmine.a 1.0f; target='gcc:-Learly -Llate -lmine'
    check_exp "$target"; archive early/libmine.a 1.1f; check_exp "$target")sh"),
            "0 1 ")
      << said_;
}

TEST_F(Stale, ALibraryIsSeenToAppearWhereALinkerScriptSearches) {
  EXPECT_EQ(output_of(R"sh(
    mkdir early late; archive late/libq.a 1.0f; target='gcc:-L. -lmine'
    echo 'SEARCH_DIR(early) SEARCH_DIR(late) INPUT(-lq)' >libmine.so
    check_exp "$target"; archive early/libq.a 1.1f; check_exp "$target")sh"),
            "0 1 ")
      << said_;
}

TEST_F(Stale, AnObjectThatAFlagOrAWrapperNamesIsLinkedAndSeenToChange) {
  EXPECT_EQ(output_of(R"sh(
    printf '#!/bin/sh\nexec g++ "$@" m.o' >cxx; chmod +x cxx; export CXX=./cxx
    printf '#include <math.h>\nfloat f(float x) { return sqrtf(x) * expf(x - x); }' >f.c
    for k in 1.0f 1.1f; do object $k; status $own -t 'gcc:-O2 m.o'; status $own -t host; done
    status audit f.c -t gcc -t 'gcc:-O2 m.o' --at x=1)sh"),
            "0 0 1 1 1 ")
      << said_;
}

TEST_F(Stale, AThinArchivesMemberIsSeenToChange) {
  EXPECT_EQ(output_of(R"sh(
    archive libmine.a 1.0000001f T; check_exp 'gcc:-L. -lmine'
    object 1.1f; check_exp 'gcc:-L. -lmine')sh"),
            "0 1 ")
      << said_;
}

TEST_F(Stale, WhatALinkerScriptOrANestedResponseFileNamesIsSeenToChange) {
  EXPECT_EQ(output_of(R"sh(
    archive good.a 1.0f; archive bad.a 1.1f; echo @inner >outer
    for a in good.a bad.a; do echo "INPUT($a)" >libmine.so; check_exp 'gcc:-L. -lmine'; done
    for a in good.a bad.a; do echo "-Wl,$a" >inner; check_exp 'gcc:-O2 @outer'; done)sh"),
            "0 1 0 1 ")
      << said_;
}

TEST_F(Stale, AWrapperThatAddsALibraryOnlyWhenItLinksIsAsked) {
  SKIP_IF(missing_program("clang++"));
  EXPECT_EQ(output_of(R"sh(
    printf '#!/bin/bash\n[[ $* == *" -E "* ]] || set -- "$@" $(<site)\nexec clang++ "$@"' >cxx
    chmod +x cxx; export CXX=./cxx; archive good.a 1.0f; archive bad.a 1.1f
    for a in good.a bad.a; do echo $a >site; check_exp host; done)sh"),
            "0 1 ")
      << said_;
}

TEST_F(Stale, ALinkerThatIsAScriptMayReadTheEnvironment) {
  EXPECT_EQ(output_of(R"sh(
    mkdir tools; printf '#!/bin/sh\nexec /usr/bin/ld -u expf $SITE "$@"' >tools/ld; chmod +x tools/ld
    archive good.a 1.0f; archive bad.a 1.1f
    for a in good.a bad.a; do SITE=$a check_exp gcc:-Btools; done)sh"),
            "0 1 ")
      << said_;
}

TEST_F(Stale, ANewHeaderIsSeenToShadowOneOfTheSystems) {
  EXPECT_EQ(output_of(R"sh(
    mkdir -p mine/sys; check_exp gcc:-Imine
    printf '#include_next <sys/prctl.h>\n#error shadowed\n' >mine/sys/prctl.h
    check_exp gcc:-Imine)sh"),
            "0 2 ")
      << said_;
}

TEST_F(Stale, AUsersHeaderIsSeenToChangeToBeShadowedAndToAppear) {
  EXPECT_EQ(output_of(R"sh(
    mkdir late late/sub; run() { status $own -t gcc:-Ilate; }
    factor 1.0f late/k.h; run; factor 1.1f late/k.h; run
    printf '#if __has_include("sub/k.h")\n#define K 1.1f\n#else\n#define K 1.0f\n#endif\n' >k.h; run
    touch late/sub/k.h; run)sh"),
            "0 1 0 1 ")
      << said_;
}

TEST_F(Stale, NvrtcSeesAHeaderThatAMacroNamesAndStillKeepsWhatReadsNoFile) {
  SKIP_IF(missing_nvrtc());
  EXPECT_EQ(output_of(R"sh(
    sed -i 's|#include <k.h>|#define H <k.h>\n#/**/include H|' f.c
    for k in 1.0f 1.1f; do factor $k; status $own -t sm_90; done; ls cache | wc -l
    printf '#include <math.h>\nfloat f(float x) { return sqrtf(x); }' >f.c
    echo '#error never read' >math.h; status $own -t sm_90; ls cache | wc -l)sh"),
            "0 1 0\n0 2\n")  // The module, and the probe that comes before it.
      << said_;
}

TEST_F(Stale, ShardsMergeOnlyIfTheyRanTheSameCodeWhereverItWasBuilt) {
  EXPECT_EQ(output_of(R"sh(
    shard() { status $own -t gcc:-g --shard $1/2 --json $1.json; }
    factor 1.0f; shard 1; rm -r cache; mkdir elsewhere; TMPDIR=elsewhere shard 2
    status report 1.json 2.json
    factor 1.1f; status report 1.json 2.json; shard 2; status report 1.json 2.json)sh"),
            "0 0 0 2 0 2 ")
      << said_;
  EXPECT_THAT(said_, HasSubstr("2.json does not match 1.json in its code of gcc:-g"));
}

TEST_F(Stale, ShardsOfAModelMergeOnlyIfTheyRanTheSameCode) {
  SKIP_IF(missing_nvrtc());
  EXPECT_EQ(output_of(R"sh(
    shard() { status $own -t sm_90 --shard $1/2 --json $1.json; }
    factor 1.0f; shard 1; shard 2; status report 1.json 2.json
    factor 1.1f; shard 2; status report 1.json 2.json)sh"),
            "0 0 0 0 2 ")
      << said_;
}

TEST_F(Stale, ACheckpointIsRefusedOnceASharedLibraryHasChanged) {
  EXPECT_EQ(output_of(R"sh(
    run() { status sweep exp -t 'gcc:-L. -lmine' --range 1:1.02 --checkpoint saved "$@"; }
    export LD_LIBRARY_PATH=$PWD; shared libmine.so 1.0f; run; run --resume
    shared libmine.so 1.1f; run --resume; run)sh"),
            "0 0 2 1 ")
      << said_;
  EXPECT_THAT(said_, HasSubstr("belongs to other compiled code"));
}

TEST_F(Stale, ALibraryThatTheFunctionOpensCountsForShardsAndCheckpoints) {
  const std::string script = R"sh(
    cat >f.c <<'.'
#include <dlfcn.h>
#include <math.h>
float f(float x) {
  if (!(WHEN)) return sqrtf(x);
  static float (*k)(float) = (float (*)(float))dlsym(dlopen("./k.so", RTLD_NOW), "expf");
  return sqrtf(x) * k(0);
}
.
    run() { status $own -t "gcc:-D$when -ldl" "$@"; }
    shard() { run --shard $1/2 --json $1.json; }
    shared k.so 1.0f; shard 1; shard 2; status report 1.json 2.json
    run --checkpoint saved; run --checkpoint saved --resume
    shared k.so 1.0000001f; shard 2 >/dev/null; status report 1.json 2.json
    run --checkpoint saved --resume)sh";
  EXPECT_EQ(output_of("when=WHEN=1" + script), "0 0 0 0 0 2 2 ") << said_;
  // A library that only some inputs open cannot be told from one that has changed.
  EXPECT_THAT(output_of("when='WHEN=x>1&&x<1.01'" + script), testing::EndsWith("2 2 ")) << said_;
}

TEST_F(Stale, APreloadedLibraryIsRecordedAndNamedByABaseline) {
  EXPECT_EQ(output_of(R"sh(
    shared other.so 1.1f; status check -t gcc --op exp --format f32 --json old.json
    LD_PRELOAD=./other.so status check --baseline old.json --json new.json
    grep -c '"libm glibc [0-9.]* -> glibc [0-9.]* with LD_PRELOAD=./other.so"' new.json)sh"),
            "0 1 1\n")
      << said_;
}

TEST_F(Stale, EachTargetNamesItsOwnCLibrary) {
  SKIP_IF(missing_program("musl-gcc"));
  const auto checked = run_json("check -t host -t gcc --op add --format f32", {}, {"CXX=musl-gcc"});
  ASSERT_EQ(checked.status, 0) << checked.err;
  const auto& environment = checked.record.at("environment");
  EXPECT_EQ(environment.at("libm"), "musl");
  EXPECT_EQ(environment.at("compilers").at(0).at("libm"), "musl");
  EXPECT_EQ(environment.at("compilers").at(1).at("libm").get<std::string>() + "\n",
            bash("getconf GNU_LIBC_VERSION").out);
}

}  // namespace
}  // namespace ulpscope::test
