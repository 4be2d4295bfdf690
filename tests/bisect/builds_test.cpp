#include <csignal>
#include <thread>

#include "tests/bisect/project.h"

namespace ulpscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* cmake_lists =
    "cmake_minimum_required(VERSION 3.18)\nproject(p C)\n"
    "add_compile_options(-O2)\n# flags\nadd_subdirectory(lib)\nadd_library(rest STATIC other.c)\n"
    "add_executable(app main.c)\ntarget_link_libraries(app kern rest m)\n";

void arrange_for_cmake() {
  fs::create_directory("lib");
  fs::rename("kern.c", "lib/kern.c");
  write_file("lib/CMakeLists.txt", "add_library(kern SHARED kern.c)\n");
  write_file("CMakeLists.txt", cmake_lists);
}

TEST_F(Bisect, AProjectThatIsAlreadyBuiltIsCompiledAgainAndItsFixWorksByHand) {
  const auto expected = by_hand("make -s && ./app");
  const auto finished = bisect();
  ASSERT_EQ(culprits(finished), only_kern);
  EXPECT_EQ(finished.record["culprits"][0]["flag"], "-ffp-contract=fast");
  const Words lines = finished.record["fixes"][0]["make"];
  EXPECT_NE(by_hand("make -sB CFLAGS='-O2 -mfma' && ./app"), expected);
  write("Makefile", read_file("Makefile") + join(lines, "\n") + "\n");
  EXPECT_THAT(by_hand("make -B"), HasSubstr("-mfma"));
  EXPECT_EQ(by_hand("./app"), expected);
}

TEST_F(Bisect, CMakesLibrariesAreMixedAndItsFixWorksByHand) {
  arrange_for_cmake();
  const auto finished =
      bisect({"--build", "cmake -B out", "--build", "cmake --build out", "--run", "out/app"});
  ASSERT_EQ(culprits(finished), Names{"lib/kern.c contraction kern:2"});
  const auto lines = join(finished.record["fixes"][0]["cmake"], "\n");
  std::string text = cmake_lists;
  text.insert(text.find("# flags"), lines.substr(0, lines.find("# At the end")));
  write("CMakeLists.txt", text + lines.substr(lines.find("# At the end")) + "\n");
  EXPECT_THAT(by_hand("cmake -B out && cmake --build out -v"), HasSubstr("-mfma"));
  EXPECT_EQ(by_hand("out/app"), "0 5\n");
}

TEST_F(Bisect, AConfiguredFolderIsLeftAloneWithAndWithoutMountsAlsoBehindALink) {
  arrange_for_cmake();
  const auto link = scratch_.path("link");
  fs::create_directory_symlink("project", link);
  by_hand("cmake -S " + link + " -B " + link + "/out && make -C out");
  for (const char* mounts : {"ULPSCOPE_MOUNTS=0", "ULPSCOPE_MOUNTS=1"}) {
    EXPECT_EQ(culprits(bisect({"--build", "make -C out", "--run", "out/app", "--depth", "files"},
                              {mounts})),
              Names{"lib/kern.c"});
  }
}

TEST_F(Bisect, CMakeCanProbeNvcc) {
  SKIP_IF(missing_program("nvcc"));
  write("k.cu", "__global__ void half(float* x) { *x /= 2; }\n");
  write("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(p C CUDA)\n"
        "add_compile_options(-O2)\nadd_executable(app main.c kern.c other.c k.cu)\n");
  EXPECT_EQ(culprits(bisect({"--build", "cmake -B . -DCMAKE_CUDA_ARCHITECTURES=80", "--build",
                             "make", "--depth", "files"})),
            Names{"kern.c"});
}

TEST_F(Bisect, NvccPassesAHostsFlagsOn) {
  SKIP_IF(missing_program("nvcc"));
  EXPECT_EQ(culprits(bisect({"--build", "make CC=nvcc", "--depth", "causes"})),
            Names{"kern.c contraction"});
}

TEST_F(Bisect, ThinArchivesResponseFilesAndStrippedCopiesAreFollowed) {
  write("build.sh",
        "set -e\n/usr/bin/gcc -O2 -c kern.c other.c\nar rcsT libk.a kern.o other.o\n"
        "echo main.c -L. -l k > words\ngcc @words\nrm *.o\nstrip a.out -o app\n");
  EXPECT_EQ(culprits(bisect({"--build", "sh build.sh"})), only_kern);
}

TEST_F(Bisect, FortranWithAModuleInOneCommand) {
  write("m.f90",
        "module m\ncontains\nreal(8) function kern(a, b, c)\nreal(8) a, b, c\n"
        "kern = a * b + c\nend function\nend module\n");
  write("p.f90", "use m\nprint *, kern(0.1d0, 10d0, -1d0)\nend\n");
  EXPECT_EQ(culprits(bisect({"--build", "gfortran -O2 m.f90 p.f90 -o app"})),
            Names{"m.f90 contraction kern:5"});
}

TEST_F(Bisect, MpiWrappersAndRanksAreSeen) {
  write("main.c", "#include <mpi.h>\n" + main_with(R"(int rank; MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank); if (rank) printf("%g\n", r); MPI_Finalize();)"));
  EXPECT_EQ(culprits(bisect({"--build", "make CC=mpicc", "--depth", "files", "--run",
                             "mpirun --allow-run-as-root --oversubscribe -n 2 ./app"})),
            Names{"kern.c"});
}

TEST_F(Bisect, TwoCompilersAndLinkTimeOptimisationCanBeMixed) {
  EXPECT_EQ(culprits(bisect({"-t", "gcc", "-t", "clang:-mfma"})), only_kern);
  EXPECT_THAT(culprits(bisect({"-t", "gcc", "-t", "gcc:-flto -mfma", "--depth", "files"})),
              testing::Contains("kern.c"));
}

TEST_F(Bisect, ABuildThatIsNotSeenNeverPasses) {
  EXPECT_TRUE(
      is_refused(bisect({"--build", "env -u LD_PRELOAD make"}), "no compiler that could be seen"));
  EXPECT_TRUE(is_refused(bisect({"--build", "env -u LD_PRELOAD make kern.o", "--build", "make"}),
                         "did not reach kern.o"));
  EXPECT_TRUE(is_refused(bisect({"--run", "echo 1"}), "did not run any program"));
  EXPECT_TRUE(is_refused(bisect({"--build", "gcc -shared kern.c -o k.so", "--run", "echo 1"}),
                         "did not run any program"));
  EXPECT_TRUE(
      is_refused(bisect({"-t", "gcc", "-t", "cuda:fast-math"}), "the same compilers and flags"));
}

TEST_F(Bisect, AnOldLibraryThatIsLoadedInPlaceOfTheNewNeverPasses) {
  const auto* library = "gcc -O2 -shared -fPIC kern.c -o libk.so";
  by_hand(std::string(library) + " && mkdir ../installed && mv libk.so ../installed");
  EXPECT_TRUE(
      is_refused(bisect({"--build", library, "--build", "gcc main.c other.c -L. -lk -o app",
                         "--run", "LD_LIBRARY_PATH=" + scratch_.path("installed") + " ./app"}),
                 "installed/libk.so"));
}

TEST_F(Bisect, WhatNoFlagOfAFileCanMendGetsNoFix) {
  write("build.sh",
        "gcc -O2 -S kern.c && as kern.s -o kern.o && gcc main.c other.c kern.o -o app\n");
  const auto assembled = bisect({"--build", "sh build.sh"});
  EXPECT_EQ(culprits(assembled), Names{"kern.o"});
  EXPECT_TRUE(assembled.record["fixes"].empty());
  write("main.c", main_with(R"(printf("#define R %.17g\n", r);)"));
  write("use.c",
        "#include <stdio.h>\n#include \"table.h\"\nint main() { printf(\"%g\\n\", (double)R); }\n");
  write("build.sh", "gcc -O2 main.c kern.c -o maker && ./maker > table.h && gcc use.c -o app\n");
  const auto generated = bisect({"--build", "sh build.sh"});
  EXPECT_EQ(culprits(generated), Names{"use.c different-source"});
  EXPECT_THAT(generated.record["culprits"][0]["notes"].dump(), HasSubstr("table.h"));
  EXPECT_TRUE(generated.record["fixes"].empty());
}

TEST_F(Bisect, DataBehindALinkIsNotOverwritten) {
  write("../data/r.txt", "mine\n");
  fs::create_directory_symlink("../data", "out");
  write("main.c", main_with(R"(fprintf(fopen("out/r.txt", "w"), "%g\n", r);)"));
  for (const char* mounts : {"ULPSCOPE_MOUNTS=0", "ULPSCOPE_MOUNTS=1"}) {
    EXPECT_EQ(culprits(bisect({"--output", "out/r.txt"}, {mounts})), only_kern);
  }
}

TEST_F(Bisect, BadRequestsNameTheirCause) {
  EXPECT_TRUE(is_refused(bisect({"-t", "gcc"}), "give two targets"));
  EXPECT_TRUE(is_refused(bisect({"-t", "gcc", "-t", "sm_90"}), "cannot build a whole program"));
  EXPECT_TRUE(is_refused(bisect({"--build", "make && make"}), "no shell to act on '&'"));
  EXPECT_TRUE(is_refused(bisect({"--run", "app"}), "write ./app"));
  EXPECT_TRUE(is_refused(bisect({"--ignore-number", "time"}), "'2,3:^Step'"));
  EXPECT_TRUE(is_refused(bisect({"-t", "gcc", "-t", "gcc:-fnonsense"}), "-fnonsense"));
  EXPECT_TRUE(
      is_refused(bisect({"--build", "gcc -c kern.c -o " + scratch_.path("kern.o")}), "--copy"));
}

TEST_F(Bisect, AStoppedSearchGoesOnUnlessTheProjectHasChanged) {
  const TemporaryDirectory outside;
  const auto count = outside.path() / "runs";
  write("run.sh", "echo >> " + count.string() + "\nwhile [ $(wc -l < " + count.string() +
                      ") -eq 4 ]; do sleep 1; done\nexec ./app\n");
  const Words given{"--run", "sh run.sh", "--threads", "1", "--timeout", "600"};
  for (const bool is_edited : {false, true}) {
    write(count, "");
    Running running(arguments(given));
    while (read_file(count).size() < 4) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    running.send(SIGINT);
    const auto stopped = running.finish();
    EXPECT_EQ(stopped.status, 2);
    EXPECT_EQ(stopped.record["verdict"], "differs");
    if (is_edited) {
      const auto time = fs::last_write_time("kern.c");
      write("kern.c", fusing_source);
      fs::last_write_time("kern.c", time);
    }
    const auto resumed = bisect(given);
    EXPECT_EQ(culprits(resumed), only_kern);
    EXPECT_EQ(resumed.record["runs_reused"], is_edited ? 0 : 3);
  }
}

TEST_F(Bisect, EveryFormIsWrittenAndReportReadsTheRecord) {
  const auto finished = bisect();
  const auto shown = run({"report", scratch_.write("saved.json", finished.out), "--html", "a.html",
                          "--csv", "a.csv", "--junit", "a.xml", "--markdown", "a.md"});
  EXPECT_EQ(shown.status, 1);
  for (const auto& text : {shown.out, read_file("a.html"), read_file("a.md")}) {
    EXPECT_THAT(text, HasSubstr("kern.o: CFLAGS += -ffp-contract=off"));
    EXPECT_THAT(text, HasSubstr("return a * b + c;"));
  }
  EXPECT_THAT(join(split(shown.out), " "),
              testing::StartsWith("The output with gcc:-mfma differs from that with gcc, because "
                                  "of kern.c. The difference comes from fused multiply-add"));
  EXPECT_LE(std::ranges::count(shown.out, '\n'), 40);
  EXPECT_EQ(csv_rows("a.csv").at(0).back(), "2");
  EXPECT_THAT(read_file("a.xml"), HasSubstr("failures=\"2\""));
}

}  // namespace
}  // namespace ulpscope::test
